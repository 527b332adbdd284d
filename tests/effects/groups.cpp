// Each group's effects, predictions and bands.
#include <nlohmann/json.hpp>

#include <nestim/report/fits.hpp>
#include <nestim/study/bands.hpp>

#include "data.hpp"

namespace nestim::test {
namespace {

// The slopes of the modes are differences, and so are glmmTMB's curvatures.
constexpr double error_tolerance = 3e-3;

void check_term(const auto& term, double estimate, double std_error) {
  CHECK(term.estimate == near(estimate, 1e-4));
  CHECK(term.std_error == near(std_error, error_tolerance));
}

std::string text_from(void (*writer)(const Fits&, const Sink&), const Fits& fits) {
  std::string text;
  writer(fits, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST_CASE("a group's effects allow for the error of the estimates, in any unit") {
  for (const double unit : {1.0, 1e-6, 1e6}) {
    const Fit fit = fit_one(random_lines, eight_groups(unit));
    REQUIRE(fit.effects.size() == 1);
    CHECK(fit.effects[0].levels[group_c] == "C");
    const Effect& a = fit.effects[0].effects[2 * group_c];
    const Effect& b = fit.effects[0].effects[2 * group_c + 1];
    check_term(a, 7.238711 * unit, 0.602694 * unit);
    CHECK(a.upper - a.estimate == near(1.959964 * a.std_error, 1e-6));
    CHECK(a.deviation == near(-2.942547 * unit, 1e-4));
    CHECK(a.deviation_std_error == near(1.482012 * unit, error_tolerance));
    CHECK(b.deviation == near(-0.266421 * unit, 1e-3));
    CHECK(b.deviation_std_error == near(0.344408 * unit, error_tolerance));
  }
}

TEST_CASE("a prediction is for the median group, unless `at` names one") {
  const std::string plan = random_lines + "inference.derived.m = 'mean()'\ninference.at.x = 5\n";
  check_term(fit_one(plan, eight_groups())["m"], 18.525020, 2.332348);
  check_term(fit_one(plan + "inference.at.g = 'C'", eight_groups())["m"], 14.250367, 1.152949);
  check_term(fit_one(plan + "inference.at.g = ['A', 'C']", eight_groups())["m[C]"], 14.250367,
             1.152949);
  CHECK(says(mistake_in(plan + "inference.at.g = 'Z'", eight_groups()), "has no level 'Z'"));
  CHECK(says(text_from(write_fits_table, fit_all(plan, eight_groups())), "for the median group"));
}

TEST_CASE("a group's prediction does not depend on the origin of a covariate") {
  const auto at = [](double offset) {
    return fit_one(random_intercept +
                       "inference.derived.m = 'mean()'\ninference.at = { g = 'C', x = " +
                       std::to_string(offset + 5) + " }",
                   eight_groups(1, offset))["m"];
  };
  check_term(at(2000), at(0).estimate, at(0).std_error);
}

TEST_CASE("a group's prediction has the same interval, whatever those of the parameters") {
  const auto with = [](const std::string& intervals) {
    return fit_one(R"toml(
        model.formula = 'y ~ a + b*x'
        parameters.a.random = 'g'
        inference = { resamples = 20, derived.m = 'mean()', at = { x = 1, g = 'C' }, intervals = ')toml" +
                       intervals + "' }",
                   eight_groups())["m"];
  };
  const Estimate wald = with("wald");
  for (const char* intervals : {"profile", "bootstrap"})
    CHECK(with(intervals).lower == near(wald.lower));
  CHECK(std::isnan(with("none").lower));
}

TEST_CASE("each format says that a group's interval is Wald's, among profile intervals") {
  const std::string plan = R"toml(
      model.formula = 'y ~ a + b*x'
      parameters.a.random = 'g'
      inference.derived.m = 'mean()'
      inference.at.x = 1
      )toml";
  const Fits one =
      fit_all(plan + "inference.at.g = 'C'\ninference.derived.twice = '2*b'", eight_groups());
  const auto json = nlohmann::json::parse(text_from(write_fits_json, one))["fits"][0]["derived"];
  CHECK(json["m"]["intervals"] == "wald");
  CHECK_FALSE(json["twice"].contains("intervals"));
  const std::string table = text_from(write_fits_table, one);
  CHECK(says(table, "] Wald\n"));
  CHECK(table.find("] Wald\n") == table.rfind("] Wald\n"));
  const std::string csv = text_from(write_fits_csv, one);
  const auto row_of = [&](const std::string& term) {
    const std::size_t first = csv.find("," + term + ",");
    return csv.substr(first, csv.find('\n', first) - first);
  };
  CHECK(row_of("m").ends_with(",wald"));
  CHECK(row_of("a[g=C]").ends_with(",wald"));
  CHECK(row_of("twice").ends_with(",profile"));

  const Fits several = fit_all(plan + "inference.at.g = ['A', 'C']", eight_groups());
  CHECK(says(text_from(write_fits_table, several), "95% Wald interval"));
  CHECK_FALSE(says(text_from(write_fits_table, several), "] Wald"));
}

TEST_CASE("a positive parameter's own value is that of a formula with a log link") {
  const std::string counts = "model.distribution = 'poisson'\nstrategy.nodes = 1\n";
  const Fit plain =
      fit_one(counts + "data.response = 'k'\nparameters.mean.random = 'g'", eight_groups());
  check_term(plain.effects.at(0).effects[group_c], 2.581006, 0.746296);
  CHECK(plain.integration.method == "laplace");
  const Fit linked = fit_one(counts + R"toml(
      model.formula = 'k ~ exp(a + b*x)'
      parameters.a.random = 'g'
      inference = { intervals = 'wald', derived.m = 'mean()', at = { x = 5, g = 'C' } })toml",
                             eight_groups());
  check_term(linked["m"], 5.301069, 2.067868);
}

TEST_CASE("the interval of a group's proportion stays below 1") {
  const Fit fit = fit_one(R"toml(
      data.compute.many = 'k > 2'
      model = { distribution = 'binomial', formula = 'many ~ logistic(a + b*x)' }
      parameters.a.random = 'g'
      inference = { intervals = 'wald', derived.p = 'mean()', at = { x = 3, g = 'E' } })toml",
                          eight_groups());
  CHECK(fit["p"].estimate + fit["p"].std_error * 1.96 > 1);
  CHECK(fit["p"].upper < 1);
}

TEST_CASE("a nested level's own value has the deviation of the level around it too") {
  const Fit fit = fit_one(R"toml(
      model.formula = 'y ~ a + b*x'
      parameters.a.random = ['h', 'g']
      inference = { intervals = 'wald', derived.m = 'mean()', at = { x = 5, g = 'C' } })toml",
                          eight_groups());
  const auto inner = std::ranges::find(fit.effects, "g", &ColumnEffects::column);
  REQUIRE(inner != fit.effects.end());
  check_term(inner->effects[group_c], 6.876391, 0.645059);
  check_term(fit["m"], 15.220141, 0.870549);
}

TEST_CASE("a group of two columns is named by both") {
  const auto fit_at = [](const std::string& levels) {
    return fit_one(
        R"toml(
        model.formula = 'y ~ a + b*x'
        parameters.a.random = ['h', 'h:side']
        inference = { intervals = 'wald', derived.m = 'mean()', at = { x = 5, )toml" +
            levels + " } }",
        eight_groups().add("side", labelled(32, {"l", "r"}, [](auto row) { return row / 4 % 2; })));
  };
  const Fit whole = fit_at("h = 'q', side = 'l'");
  check_term(whole["m"], 15.220141, 0.870549);
  CHECK(fit_at("h = 'q'")["m"].estimate ==
        near(whole.effects.at(0).effects[1].estimate + 5 * whole["b"].estimate));
  CHECK_THROWS_WITH(fit_at("side = 'l'"), doctest::Contains("alone names no group of h:side"));
}

TEST_CASE("with `per`, a group has an own value only if its rows share a coefficient") {
  const Fit between = fit_one(random_intercept + "parameters.a.per = 'half'", eight_groups());
  const Effect& last = between.effects.at(0).effects.back();
  CHECK(last.estimate == near(between["a[second]"].estimate + last.deviation));
  const Fit within = fit_one(random_intercept + "parameters.a.per = 'late'", eight_groups());
  CHECK(std::isnan(within.effects.at(0).effects.back().estimate));
  CHECK(within.effects[0].effects.back().deviation < 0);
}

TEST_CASE("fitted values are each group's own, and bands those that `at` asks for") {
  Bands rows;
  Bands grid;
  const auto visit = [&](std::size_t, Fitter& fitter) {
    rows = bands_at_rows(fitter);
    grid = bands_on_grid(fitter, 2);
  };
  const auto label = [&](std::size_t point) {
    return grid.factors[0].levels[grid.factors[0].codes[point]];
  };
  const Fit whole = fit(plan_of(random_lines), eight_groups(), {}, visit).fits[0];
  const Band own = rows.bands.at(4 * group_c);
  CHECK(own.fitted == near(7.238711, 1e-4));
  CHECK(own.std_error == near(0.602694, error_tolerance));
  const double sd = whole["sd"].estimate;
  CHECK(own.prediction_upper > own.fitted + 1.96 * std::hypot(sd, own.std_error));
  const Observed& row = rows.observed[4 * group_c];
  CHECK(row.residual == near(7.4 - own.fitted));
  CHECK(row.probability == near(std::erfc(-row.residual / sd / std::numbers::sqrt2) / 2, 1e-6));

  REQUIRE(grid.bands.size() == 2);
  CHECK(label(0).empty());
  CHECK(grid.bands[0].fitted == near(10.181258, 1e-5));
  CHECK(std::isnan(grid.bands[0].prediction_upper));

  fit(plan_of(random_lines + "inference.at.g = ['A', 'C']"), eight_groups(), {}, visit);
  REQUIRE(grid.bands.size() == 4);
  CHECK(label(2) == "C");
  CHECK(grid.bands[2].prediction_upper == near(own.prediction_upper));
}

TEST_CASE("effects have their place in each format") {
  const Fits fits = fit_all(random_lines, eight_groups());
  const auto json = nlohmann::json::parse(text_from(write_fits_json, fits))["fits"][0];
  CHECK(json["effects"]["g"]["C"]["a"]["estimate"].get<double>() == near(7.238711, 1e-4));
  CHECK(json["integration"] == "exact");
  const std::string csv = text_from(write_fits_csv, fits);
  CHECK(says(csv, ",a[g=C],7.238"));
  CHECK(says(csv, ",exact,,g,C,a,-2.942"));
  const std::string table = text_from(write_fits_table, fits);
  CHECK(says(table, "Random: a and b over g, correlated."));
  CHECK(says(table, "Integration: exact."));
  CHECK(says(table, "(H)"));
}

}  // namespace
}  // namespace nestim::test
