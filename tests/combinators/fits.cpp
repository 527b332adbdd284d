// Fits of combinations without starts, against a slow search from the truth.
#include <algorithm>

#include <nestim/study/simulate/simulate.hpp>

#include "fit/families.hpp"
#include "fit/slow_search.hpp"

namespace nestim::test {
namespace {

constexpr auto two_normals = "mixture(normal, normal)";
constexpr auto no_intervals = "inference.intervals = 'none'\n";

std::vector<std::string> names_in(const Fit& fit) {
  std::vector<std::string> names;
  names.reserve(fit.parameters.size());
  for (const Estimate& estimate : fit.parameters) names.push_back(estimate.name);
  return names;
}

double normal_density(double x, double mean, double sd) {
  return std::exp(-std::pow((x - mean) / sd, 2) / 2) / sd / std::sqrt(2 * std::numbers::pi);
}

// The sum of the logarithms of a function of each row and the parameters.
template <class Function>
LogLikelihood summed(std::size_t rows, Function of_row) {
  return [=](const Column& p) {
    double sum = 0;
    for (std::size_t row = 0; row < rows; ++row) sum += std::log(of_row(row, p));
    return sum;
  };
}

double weighed(double first, double second, double weight) {
  return weight > 0 && weight < 1 && first >= 0 && second >= 0 ? std::lerp(first, second, weight)
                                                               : 0;
}

LogLikelihood of_two_normals(const Column& x) {
  return summed(x.size(), [=](std::size_t row, const Column& p) {
    return weighed(normal_density(x[row], p[0], p[1]), normal_density(x[row], p[2], p[3]), p[4]);
  });
}

// Every third value is from the second.
Column two_bells(std::size_t count, double mean = 5, double sd = 1.5, std::uint64_t seed = 1) {
  RandomStream random(seed);
  return generate(count, [&](auto row) {
    return row % 3 == 0 ? mean + sd * standard_normal(random) : standard_normal(random);
  });
}

}  // namespace

TEST_CASE("two normals have the maximum and the profiles of a slow search") {
  const Column x = two_bells(90);
  const Column truth{0, 1, 5, 1.5, 0.33};
  const Fit fit = fit_family(two_normals, table_of(x));
  REQUIRE(fit.status == Status::converged);
  check_maximum(fit, names_in(fit), of_two_normals(x), truth);
  check_profile_ends(fit["sd_2"], 3, of_two_normals(x), truth);
  check_profile_ends(fit["weight_2"], 4, of_two_normals(x), truth);
}

TEST_CASE("neither units nor the order of the rows matter, on few rows or on a digest of many") {
  for (const std::size_t count : {60, 3000}) {
    const Column x = two_bells(count, 3.5);
    const Fit plain = fit_family(two_normals, table_of(x), no_intervals);
    for (const double unit : {1e-9, -1e7}) {
      const Fit fit = fit_family(
          two_normals,
          table_of(generate(count, [&](auto row) { return unit * (1000 + x[count - 1 - row]); })),
          no_intervals);
      CHECK(fit.loglik + static_cast<double>(count) * std::log(std::abs(unit)) ==
            near(plain.loglik));
      CHECK(fit[unit > 0 ? "sd_1" : "sd_2"].estimate ==
            near(std::abs(unit) * plain["sd_1"].estimate, 1e-5));
    }
  }
}

TEST_CASE("three values that are well apart are a component, even among thousands") {
  for (const std::size_t count : {40, 5000}) {
    Column x = two_bells(count, 0, 1);
    x.insert(x.end(), {20, 20.3, 20.9});
    const Fit fit = fit_family(two_normals, table_of(x), no_intervals);
    REQUIRE(fit.status == Status::converged);
    CHECK(fit["mean_2"].estimate == near(20.4));
    CHECK(fit["sd_2"].estimate == near(std::sqrt(0.14), 1e-5));
  }
}

TEST_CASE("a spike is passed over, although its likelihood is higher") {
  Column x = two_bells(60, 3, 1);
  x.insert(x.end(), {-3, -3 + 1e-7, -3 + 3e-7});
  const Fit fit = fit_family(two_normals, table_of(x));
  REQUIRE(fit.status == Status::converged);
  CHECK(std::min(fit["sd_1"].estimate, fit["sd_2"].estimate) > 0.2);
  CHECK(of_two_normals(x)({-3 + 1e-7, 1e-7, 1, 1.7, 0.95}) > fit.loglik + 10);

  const Fit named = fit_family(two_normals, table_of(x),
                               "strategy.minimizer = 'newton'\nparameters.mean_1.start = -3\n"
                               "parameters.sd_1.start = 1e-6\nparameters.weight_2.start = 0.95");
  CHECK_FALSE(is_optimum(named.status));
}

TEST_CASE("without a proper maximum the status says so") {
  Column x = two_bells(30, 0, 1);
  x.push_back(25);
  const Fit outlier = fit_family(two_normals, table_of(x));
  CHECK(outlier.status == Status::unbounded);
  CHECK(says(outlier.message, "no maximum away from its poles"));
  // A bound on the spread removes the pole.
  const Fit bounded = fit_family(two_normals, table_of(x),
                                 std::string(no_intervals) + "parameters.sd_2.lower = 0.5");
  CHECK(bounded.status == Status::at_bound);
  CHECK(bounded["mean_2"].estimate == near(25));

  const Table ties = Table().add("x", Column{-2, -1, 0, 1, 2}).add("n", Column{3, 22, 50, 23, 2});
  const Fit rounded = fit_family(two_normals, ties, "data.count = 'n'");
  CHECK(rounded.status == Status::unbounded);
  CHECK(says(rounded.message, "`resolution`"));

  // These counts vary less than one Poisson's.
  const Fit alike =
      fit_family("mixture(poisson, poisson)", table_of({2, 3, 3, 4, 3, 2, 4, 3, 1, 5}));
  CHECK(alike.status == Status::not_identified);
  CHECK(says(alike.message, "fewer components"));
}

TEST_CASE("more components than the data can use never look like an optimum") {
  // These vary less than one exponential's, so that weights run to both their edges.
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Fit fit = fit_family("mixture(exponential, exponential, exponential)",
                               table_of(weibull_sample(60, 1.6, seed, 0, 1)), no_intervals);
    CHECK_FALSE(is_optimum(fit.status));
  }
}

TEST_CASE("components rise in median, unless the plan tells them apart") {
  const Table table = table_of(two_bells(90));
  const double best = fit_family(two_normals, table).loglik;
  const Fit started =
      fit_family(two_normals, table, "parameters.mean_1.start = 5\nparameters.mean_2.start = 0");
  CHECK(started["mean_1"].estimate < 1);
  const Fit bounded = fit_family(two_normals, table, "parameters.mean_1.lower = 2");
  CHECK(bounded.loglik == near(best));
  CHECK(bounded["mean_1"].estimate > 4);
  CHECK(fit_family(two_normals, table, "parameters.weight_2.fixed = 0.7")["mean_1"].estimate > 4);
  const Fit with_prior = fit_family(
      two_normals, table,
      "strategy.estimator = 'map'\nparameters.mean_2.prior = { distribution = "
      "'mixture(normal, normal)', mean_1 = 0, sd_1 = 1, mean_2 = -9, sd_2 = 1, weight_2 = 0.5 }");
  CHECK(with_prior["mean_1"].estimate > 4);

  const Fit resampled =
      fit_family(two_normals, table, "inference = { intervals = 'bootstrap', resamples = 200 }");
  CHECK(resampled["mean_1"].upper < 1);
  CHECK(resampled["mean_2"].lower > 3);
}

TEST_CASE("a profile does not cross to the equivalent optimum") {
  RandomStream random(2);
  // The survivors leave the second component free to be almost anything.
  const Column x = generate(
      100, [&](auto row) { return row % 2 == 0 ? std::sqrt(-std::log(random.uniform())) : 4; });
  const Column event = generate(100, [](auto row) { return row % 2 == 0 || row == 1 ? 1 : 0; });
  const Fit fit = fit_family("mixture(weibull, weibull)", table_of(x).add("e", event),
                             "data.event = { column = 'e', observed = 1 }\n"
                             "parameters.shape_1.fixed = 2\nparameters.shape_2.fixed = 2");
  REQUIRE(fit.status == Status::converged);
  CHECK(fit["scale_1"].upper < 1.5);
  CHECK(fit["scale_2"].lower > 4);
}

TEST_CASE("crossing lines and levels need no starts") {
  RandomStream random(4);
  const Column z = generate(90, [&](auto /*row*/) { return 10 * random.uniform(); });
  const Column y = generate(90, [&](auto row) {
    return (row % 3 == 0 ? 2 + z[row] : 9 - z[row]) + standard_normal(random) / 2;
  });
  const Fit lines = fit_one(
      "model.distribution = 'mixture(normal, normal)'\nmodel.formula = 'y ~ a + b*z'\n"
      "parameters.mean_2.formula = 'c + d*z'",
      Table().add("y", y).add("z", z));
  REQUIRE(lines.status == Status::converged);
  check_maximum(lines, {"a", "b", "sd_1", "c", "d", "sd_2", "weight_2"},
                summed(y.size(),
                       [&](std::size_t row, const Column& p) {
                         return weighed(normal_density(y[row], p[0] + p[1] * z[row], p[2]),
                                        normal_density(y[row], p[3] + p[4] * z[row], p[5]), p[6]);
                       }),
                {9, -1, 0.5, 2, 1, 0.5, 0.33});

  const Column x = two_bells(120);
  const Column moved = generate(120, [&](auto row) { return x[row] + (row % 2 == 0 ? 0 : 7); });
  const Fit levels = fit_family(two_normals, table_of(moved).add("g", alternating(120)),
                                "parameters.mean_1.per = 'g'\nparameters.mean_2.per = 'g'");
  check_maximum(levels,
                {"mean_1[a]", "mean_1[b]", "sd_1", "mean_2[a]", "mean_2[b]", "sd_2", "weight_2"},
                summed(120,
                       [&](std::size_t row, const Column& p) {
                         return weighed(normal_density(moved[row], p[row % 2], p[2]),
                                        normal_density(moved[row], p[3 + row % 2], p[5]), p[6]);
                       }),
                {0, 7, 1, 5, 12, 1.5, 0.33});
}

TEST_CASE("components may share their spread") {
  const Column x = two_bells(90, 4, 1);
  const Fit fit = fit_family(two_normals, table_of(x), "parameters.sd_2.formula = 'sd_1'");
  const LogLikelihood loglik = [&](const Column& p) {
    return of_two_normals(x)({p[0], p[1], p[2], p[1], p[3]});
  };
  check_maximum(fit, {"mean_1", "sd_1", "mean_2", "weight_2"}, loglik, {0, 1, 4, 0.33});
}

TEST_CASE("a positive part beside a real one keeps its own zero") {
  RandomStream random(6);
  const Column x = generate(90, [&](auto row) {
    return row % 3 == 0 ? 20 + standard_normal(random) : -3 * std::log(random.uniform());
  });
  const Fit fit = fit_family("mixture(normal, exponential)", table_of(x), no_intervals);
  check_maximum(fit, names_in(fit),
                summed(90,
                       [&](std::size_t row, const Column& p) {
                         return weighed(normal_density(x[row], p[0], p[1]),
                                        std::exp(-x[row] / p[2]) / p[2], p[3]);
                       }),
                {20, 1, 3, 0.6});
}

TEST_CASE("the free ends of a uniform part stand on values") {
  RandomStream random(7);
  const Column x = generate(120, [&](auto row) {
    return row % 4 == 0 ? 40 * random.uniform() - 15 : standard_normal(random);
  });
  const auto [least, most] = std::ranges::minmax(x);
  const Fit fit = fit_family("mixture(normal, uniform)", table_of(x));
  CHECK(fit.status == Status::at_bound);
  CHECK(fit["low_2"].estimate == near(least, 1e-12));
  CHECK(fit["high_2"].estimate == near(most, 1e-12));
  const LogLikelihood loglik =
      summed(120, [&, range = most - least](std::size_t row, const Column& p) {
        return weighed(normal_density(x[row], p[0], p[1]), 1 / range, p[2]);
      });
  check_maximum(fit, {"mean_1", "sd_1", "weight_2"}, loglik, {0, 1, 0.25});
  check_profile_ends(fit["weight_2"], 2, loglik, {0, 1, 0.25});
}

TEST_CASE("competing risks are found among censored rows") {
  const Column early = weibull_sample(200, 0.7, 8, 0, 20);
  const Column late = weibull_sample(200, 4, 9, 0, 5);
  const Column x = generate(200, [&](auto row) { return std::min({early[row], late[row], 5.5}); });
  const Column event = generate(200, [&](auto row) { return x[row] < 5.5 ? 1 : 0; });
  const Fit fit =
      fit_family("minimum(weibull, weibull)", table_of(x).add("e", event),
                 std::string(no_intervals) + "data.event = { column = 'e', observed = 1 }");
  check_maximum(fit, names_in(fit),
                summed(200,
                       [&](std::size_t row, const Column& p) {
                         const double first = std::pow(x[row] / p[0], p[1]);
                         const double second = std::pow(x[row] / p[2], p[3]);
                         return std::pow((p[1] * first + p[3] * second) / x[row], event[row]) *
                                std::exp(-first - second);
                       }),
                {5, 4, 20, 0.7});
}

TEST_CASE("zeros beside a density are a sample of their own") {
  Column x = weibull_sample(60, 2, 10, 0, 3);
  const Fit positive = fit_family("weibull", table_of(x));
  x.resize(80);
  const Fit fit = fit_family("zero-inflated(weibull)", table_of(x));
  CHECK(fit["zero"].estimate == near(0.25));
  CHECK(fit["shape"].estimate == near(positive["shape"].estimate));
  CHECK(fit.loglik == near(positive.loglik + 20 * std::log(0.25) + 60 * std::log(0.75)));
}

TEST_CASE("a simulated mixture is recovered") {
  const Simulation study = simulate(
      parse_plan("model.distribution = 'mixture(normal, normal)'\ninference.intervals = 'none'\n"
                 "[simulate]\nn = 300\nreplications = 40\n"
                 "truth = { mean_1 = 0, sd_1 = 1, mean_2 = 5, sd_2 = 2, weight_2 = 0.3 }",
                 "plan.toml"));
  REQUIRE(study.cells.size() == 1);
  for (const Accuracy& term : study.cells[0].terms) {
    CHECK(std::abs(term.bias.value) < 4 * term.bias.error);
    CHECK(term.rmse.value < 0.5);
  }
}

}  // namespace nestim::test
