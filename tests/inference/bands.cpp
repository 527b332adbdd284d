// Bands, distances and ranks against their textbook forms.
#include <algorithm>

#include <nestim/study/bands.hpp>

#include "samples.hpp"

namespace nestim::test {
namespace {

template <class Take>
Bands bands_of(const std::string& plan, Table table, Take take) {
  Bands bands;
  fit(parse_plan("data.file = 'memory'\n" + plan, "plan.toml"), std::move(table), {},
      [&](std::size_t, Fitter& fitter) { bands = take(fitter); });
  return bands;
}

double plain_distance(Column probabilities) {
  std::ranges::sort(probabilities);
  const auto count = static_cast<double>(probabilities.size());
  double distance = 0;
  double below = 0;
  for (const double probability : probabilities) {
    distance = std::max({distance, probability - below / count, (below + 1) / count - probability});
    ++below;
  }
  return distance;
}

double exponential_cdf(const Fit& fit, double x) { return -std::expm1(-x / fit["scale"].estimate); }

TEST_CASE("the bands of a straight line are the textbook's") {
  const Line line;
  const Bands rows = bands_of(Line::plan, line.table(), bands_at_rows);
  REQUIRE(rows.observed.size() == 12);
  CHECK(rows.observed[3].line == 4);
  CHECK(rows.observed[3].residual == near(line.y[3] - line.at(3)));

  const Bands grid = bands_of(Line::plan + std::string("inference.at.x = 20"), line.table(),
                              [](Fitter& fitter) { return bands_on_grid(fitter, 5); });
  CHECK(grid.predictors[0] == Column{0, 5, 10, 15, 20});
  const Band& band = grid.bands.at(3);
  CHECK(band.upper == near(line.at(15) + t_975 * line.error_at(15)));
  CHECK(band.prediction_upper ==
        near(line.at(15) + t_975 * std::hypot(line.sd, line.error_at(15))));
}

TEST_CASE("the bands of a distribution lie about its median, level by level") {
  const std::string plan = plan_for("exponential") + "parameters.scale.per = 'g'";
  const double scale = fit_one(plan, levels_table(2, 25))["scale[1]"].estimate;
  const Band band = bands_of(plan, levels_table(2, 25), bands_at_rows).bands.at(1);
  CHECK(band.fitted == near(scale * std::numbers::ln2));
  CHECK(band.upper == near(band.fitted * std::exp(z_975 / 5), 1e-5));
  CHECK(band.prediction_upper > -scale * std::log(0.025));
  CHECK(band.prediction_upper < -scale * std::log(0.025) * band.upper / band.fitted);
}

TEST_CASE("the distance goes through each row's own cdf") {
  const Line line;
  const double sd = std::sqrt(line.rss / 12);
  const Column probabilities = generate(12, [&](std::size_t row) {
    return std::erfc((line.at(line.x[row]) - line.y[row]) / (sd * std::numbers::sqrt2)) / 2;
  });
  CHECK(fit_one(Line::plan, line.table()).ks_distance == near(plain_distance(probabilities)));

  const Column x = weibull_sample(200, 1, 1, 50);
  const Fit fit = fit_one(plan_for("exponential") + "data.truncate.lower = 50", table_of(x));
  const Column beyond = generate(200, [&](auto row) { return exponential_cdf(fit, x[row] - 50); });
  CHECK(fit.ks_distance == near(plain_distance(beyond), 1e-4));
}

TEST_CASE("the distance of many rows is taken in bins") {
  constexpr std::size_t rows = 140'000;
  const Column x = weibull_sample(rows, 1.05, 1, 0);
  const Fit fit = fit_one(plan_for("exponential"), table_of(x));
  const Column places = generate(rows, [&](auto row) { return exponential_cdf(fit, x[row]); });
  CHECK(std::abs(fit.ks_distance - plain_distance(places)) < 1.0 / 32768);

  // Half as many rows that count twice are the same data, and few enough to be sorted.
  const auto censored = [&](std::size_t repeats) {
    const std::size_t size = rows / 2 * repeats;
    const std::string plan =
        "data = { response = 'x', count = 'n', event = { column = 'e', observed = 1 } }";
    return fit_one(plan_for("exponential") + plan,
                   Table()
                       .add("x", generate(size, [&](auto row) { return x[row / repeats]; }))
                       .add("e", generate(size, [&](auto row) { return row / repeats % 3 > 0; }))
                       .add("n", Column(size, 2 / static_cast<double>(repeats))));
  };
  CHECK(std::abs(censored(2).ks_distance - censored(1).ks_distance) < 1.0 / 32768);
}

TEST_CASE("the distance is from Kaplan-Meier, and at the ends of intervals") {
  const auto fit_ends = [](const Column& lower, const Column& upper, const Column& counts) {
    return fit_one(plan_for("exponential") + "data = { interval = ['l', 'u'], count = 'n' }",
                   Table().add("l", lower).add("u", upper).add("n", counts));
  };
  // Survival falls to 1/2 at 1, and to 1/4 at 9.
  const Fit censored = fit_ends({1, 1, 9, 10}, {1, infinity, 9, infinity}, {3, 1, 1, 1});
  CHECK(censored.ks_distance == near(0.5 - exponential_cdf(censored, 1), 1e-5));

  const Fit grouped = fit_ends({0, 1, 2}, {1, 2, infinity}, {1, 8, 1});
  CHECK(grouped.ks_distance ==
        near(std::max(exponential_cdf(grouped, 1) - 0.1, 0.9 - exponential_cdf(grouped, 2)), 1e-5));
  CHECK(std::isnan(fit_ends({0, 1, 2}, {2, 3, 4}, {1, 1, 1}).ks_distance));
}

TEST_CASE("a list is ranked by AIC, without the fits that have no maximum") {
  const Fits fits = fit_all("model.distribution = ['normal', 'shifted-weibull', 'weibull']",
                            table_of(weibull_sample(40, 0.6, 1, 0)));
  CHECK(fits.fits[0].rank == 2);
  CHECK(fits.fits[1].rank == 0);
  CHECK(fits.fits[2].rank == 1);
  CHECK(fits.fits[0].delta_aic == fits.fits[0].aic - fits.fits[2].aic);
}

}  // namespace
}  // namespace nestim::test
