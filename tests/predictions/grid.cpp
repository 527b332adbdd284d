// Lists in `at`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/study/bands.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "data.hpp"
#include "report/scratch_folder.hpp"

namespace nestim::test {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("predictions are those of survreg, and the mean's profile that of a brute force") {
  const Fit fit = fit_one(weibull_lives + R"toml(
      inference.derived = { b10 = 'quantile(0.1)', mttf = 'mean()' }
      inference.at = { v = [10, 25], g = 'B' })toml",
                          lives());
  CHECK(fit["b10[10]"].estimate == near(244.2240985));
  CHECK(fit["b10[25]"].estimate == near(90.41087012));
  CHECK(fit["b10[10]"].std_error == near(74.1593495, 1e-6));
  CHECK(fit["mttf[10]"].estimate == near(522.1984173));
  check_profile(fit["mttf[10]"], 311.045584, 1002.108721);
}

TEST_CASE("a name has the lists that its quantity depends on, and then the open levels") {
  const std::string plan = weibull_lives + R"toml(
      inference.intervals = 'none'
      inference.derived = { q = 'quantile(0.1)', k = '2*shape', e = 'exp(a)', s = 'survival(age)' }
      inference.at = )toml";
  CHECK(names_of(fit_one(plan + "{ v = [10, 2.5], age = 50 }", lives()).derived) ==
        Names{"q[10,A]", "q[10,B]", "q[2.5,A]", "q[2.5,B]", "k", "e[A]", "e[B]", "s[10,A]",
              "s[10,B]", "s[2.5,A]", "s[2.5,B]"});
  CHECK(names_of(fit_one(plan + "{ g = ['B'], age = [5, 50], v = 10 }", lives()).derived) ==
        Names{"q[B]", "k", "e[B]", "s[B,5]", "s[B,50]"});
}

TEST_CASE("each point of a grid has what it would have alone, under every kind of interval") {
  for (const char* kind : {"profile", "wald", "bootstrap"}) {
    const std::string plan =
        weibull_lives + fmt::format("inference.intervals = '{}'\n", kind) + R"toml(
        inference.resamples = 40
        inference.derived = { q = 'quantile(0.1)', h = 'hazard(100)', s = 'survival(100)' }
        inference.at.v = )toml";
    const Fit grid = fit_one(plan + "[10, 20, 21, 21.1, 45]", lives());
    for (const char* v : {"10", "21.1", "45"})
      for (const Estimate& alone : fit_one(plan + v, lives()).derived) {
        const Estimate& term =
            grid[fmt::format("{}[{},{}", alone.name[0], v, alone.name.substr(2))];
        CHECK(term.estimate == alone.estimate);
        check_profile(term, alone.lower, alone.upper);
      }
  }
}

TEST_CASE("levels that no row has together still have a prediction") {
  const Fit fit = fit_one(R"toml(
      data.where = "g == 'A' or line == 'x'"
      model.formula = 't ~ a + b*v'
      parameters = { a.per = 'g', b.per = 'line' }
      inference.derived.m = 'mean()'
      inference.at = { v = 10, g = ['A', 'B'], line = 'y' })toml",
                          lives());
  CHECK(fit["m[B]"].estimate == near(fit["a[B]"].estimate + 10 * fit["b[y]"].estimate));
}

TEST_CASE("`at` sets conditions, computed columns and the columns of a combined factor") {
  const std::string conditions = R"toml(
      data.compute.high = 'v > 35'
      model.formula = "t ~ a + b*v + c*(g == 'B') + d*high"
      inference.derived = { m = 'mean()', step = 'd*high' }
      inference.at = )toml";
  const Fit fit = fit_one(conditions + "{ g = ['A', 'B'], v = [10, 50] }", lives());
  const auto value = [&](const char* name) { return fit[name].estimate; };
  CHECK(names_of(fit.derived) ==
        Names{"m[A,10]", "m[A,50]", "m[B,10]", "m[B,50]", "step[10]", "step[50]"});
  CHECK(value("m[A,10]") == near(value("a") + 10 * value("b")));
  CHECK(value("m[B,50]") == near(value("a") + 50 * value("b") + value("c") + value("d")));
  CHECK(fit_one(conditions + "{ g = 'A', v = 10, high = 1 }", lives())["m"].estimate ==
        near(value("m[A,10]") + value("d")));
  CHECK(says(mistake_in(conditions + "{ g = 'b', v = 10 }", lives()), "no level 'b'"));
  CHECK(says(mistake_in(conditions + "{ v = 10 }", lives()), "depends on the column 'g'"));

  const Fit cells = fit_one(R"toml(
      model.formula = 't ~ a + b[g]*v'
      parameters.a.per = ['g', 'line']
      inference.derived = { m = 'mean()', twice = '2*b[g]' }
      inference.at = { v = 0, line = ['y'] })toml",
                            lives());
  CHECK(names_of(cells.derived) == Names{"m[y,A]", "m[y,B]", "twice[A]", "twice[B]"});
  CHECK(cells["m[y,B]"].estimate == near(cells["a[B,y]"].estimate));
}

TEST_CASE("under a link, predictions and inverses are on the response's scale") {
  const Fits fits = fit_all(R"toml(
      data.event = { column = 'failed', observed = 1 }
      model = { distribution = ['weibull', 'lognormal', 'loglogistic'], link = 'log', formula = 't ~ a[g] + b*v' }
      inference.derived = { b10 = 'quantile(0.1)', volts = 'inverse(500)' }
      inference.at = { v = [10], g = 'B' })toml",
                            lives());
  const Column from_survreg{244.2240985, 301.6905651, 273.4356755};
  for (std::size_t i = 0; i < from_survreg.size(); ++i) {
    const Fit& fit = fits.fits.at(i);
    CHECK(fit["b10[10]"].estimate == near(from_survreg[i], 1e-6));
    CHECK(fit["a[B]"].estimate + fit["b"].estimate * fit["volts"].estimate == near(std::log(500)));
  }
}

TEST_CASE("each of several models takes the lists and the quantities that it can use") {
  const Fits fits = fit_all(R"toml(
      inference.derived = { m = 'mean()', volts = 'inverse(life)' }
      inference.at = { v = [10, 50], g = ['B'], life = [100] }
      [[model]]
      name = 'sloped'
      formula = 't ~ a + b*v'
      [[model]]
      name = 'levels'
      formula = "t ~ a + c*(g == 'B')")toml",
                            lives());
  CHECK(names_of(fits.fits.at(0).derived) == Names{"m[10]", "m[50]", "volts[100]"});
  CHECK(names_of(fits.fits.at(1).derived) == Names{"m[B]"});
}

TEST_CASE("bands reach a list's values, and have a curve for each value of a condition") {
  Bands bands;
  fit(plan_of("model.formula = \"t ~ a + b*v + c*(g == 'B')\"\ninference.at.v = [10, 50]"), lives(),
      {}, [&](std::size_t, Fitter& fitter) { bands = bands_on_grid(fitter, 3); });
  CHECK(bands.predictors.at(1) == Column{10, 30, 50, 10, 30, 50});
  CHECK(bands.predictors.at(0) == Column{0, 0, 0, 1, 1, 1});
}

TEST_CASE("mistakes in `at` are refused") {
  const std::string plan = weibull_lives + "inference.derived.q = 'quantile(p)'\ninference.at = ";
  const std::string many = fmt::format(
      "[{}]",
      fmt::join(generate(40, [](auto i) { return (static_cast<double>(i) + 1) / 50; }), ", "));
  for (const auto& [at, words] : Entries<const char*>{
           {"{ p = 0.1, v = [] }", "is empty"},
           {"{ p = 0.1, v = [1, 1.0] }", "twice"},
           {"{ p = 0.1, v = [1, 'x'] }", "needs a number"},
           {"{ p = 0.1, v = [[1]] }", "a number or text"},
           {"{ p = 0.1, v = 1, V = 2 }", "twice"},
           {"{ p = 0.1, v = 1, g = ['A', 'C'] }", "no level 'C'"},
           {"{ p = [0.1, 2], v = 1 }", "quantile(2) needs a probability"},
           {"{ p = 'low', v = 1 }", "needs a number"},
           {"{ p = 0.1, v = 1, w = [1, 2] }", "does not depend on a column 'w'"},
           {"{ p = 0.1, v = 1, shape = 2 }", "is a parameter"},
           {"{ p = 0.1 }", "depends on the column 'v'"},
           {"{ v = 1 }", "must be a number"},
           {fmt::format("{{ p = {0}, v = {0} }}", many), "more than 1000 points"}}) {
    INFO(at, ": ", mistake_in(plan + at, lives()));
    CHECK(says(mistake_in(plan + at, lives()), words));
  }
}

TEST_CASE("a simulation knows the truth at each point") {
  const ScratchFolder folder;
  folder.write("design.csv", "x\n0\n1\n2\n3\n4\n5\n6\n7\n");
  const auto run = [&](const std::string& readings) {
    return simulate(parse_plan(R"toml(
        model.formula = 'y ~ a*exp(-k*x)'
        simulate = { truth = { a = 8, k = 0.5, sd = 0.1 }, replications = 100 }
        inference.intervals = 'profile'
        inference.derived = { m = 'mean()', when = 'inverse(reading)' }
        inference.at = { x = [0, 2], reading = )toml" +
                                   readings + " }",
                               "plan", {Override::text("data.file", folder / "design.csv", "")}));
  };
  const Simulation study = run("[4, 2]");
  const Column truths{8, 8 / std::numbers::e, 2 * std::numbers::ln2, 4 * std::numbers::ln2};
  REQUIRE(study.terms.size() == 7);
  CHECK(study.terms.back().name == "when[2]");
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const Accuracy& term = study.cells[0].terms[3 + i];
    CHECK(term.truth == near(truths[i], 1e-12));
    CHECK(term.coverage.value > 0.86);
  }
  CHECK_THROWS_WITH_AS(run("[-1]"), doctest::Contains("never reaches -1"), Error);
}

}  // namespace
}  // namespace nestim::test
