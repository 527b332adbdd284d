// Samples of a model with random effects have new groups.
#include <algorithm>
#include <array>
#include <set>

#include <nestim/data/source.hpp>
#include <nestim/model/draw.hpp>
#include <nestim/study/prepared.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "data.hpp"

namespace nestim::test {
namespace {

// A drawer on the eight groups, so many times over.
struct Drawing {
  Drawing(const std::string& plan, std::size_t repeats)
      : prepared(plan_of(plan), *source, registry),
        dataset(prepared.plan(), prepared.columns(), *source, registry),
        drawer(*prepared.jobs().front().problem) {
    drawer.bind(dataset.sample(dataset.groups().front(), storage), repeats);
  }

  std::optional<std::string> set(const Entries<double>& truth) {
    Column values;
    for (const Coefficient& coefficient : drawer.layout().coefficients)
      values.push_back(*find_entry(truth, coefficient.name));
    return drawer.set(values);
  }

  Registry registry;
  std::unique_ptr<Source> source = open_table(eight_groups());
  PreparedPlan prepared;
  Dataset dataset;
  SampleStorage storage;
  Drawer drawer;
};

Entries<double> lines_with(double sd_of_a, double correlation) {
  return {{"a", 10},        {"b", 2},
          {"sd", 1e-9},     {"sd(a|g)", sd_of_a},
          {"sd(b|g)", 0.5}, {"cor(a,b|g)", correlation}};
}

TEST_CASE("repeats of a design are new groups, with the true covariance") {
  constexpr double groups = 4000;
  Drawing drawing(random_lines, 500);
  REQUIRE_FALSE(drawing.set(lines_with(3, -0.6)));
  RandomStream random(1);
  const Sample& sample = drawing.drawer.draw(random);
  const auto codes = sample.factors[0].codes;
  CHECK(std::set(codes.begin(), codes.end()).size() == 4000);
  std::array<double, 3> moments{};
  double worst_bend = 0;
  for (std::size_t row = 0; row < sample.size(); row += 4) {
    const auto y = sample.response.subspan(row, 4);
    const double a = (y[0] - 10) / 3;
    const double b = (y[1] - y[0] - 2) / 0.5;
    moments = {moments[0] + a * a, moments[1] + b * b, moments[2] + a * b};
    worst_bend = std::max(worst_bend, std::abs(y[3] - y[2] - y[1] + y[0]));
  }
  const double margin = 4 * std::sqrt(2 / groups);
  CHECK(std::abs(moments[0] / groups - 1) < margin);
  CHECK(std::abs(moments[1] / groups - 1) < margin);
  CHECK(std::abs(moments[2] / groups + 0.6) < margin);
  CHECK(worst_bend < 1e-7);
  const double first = sample.response[0];
  CHECK(std::abs(drawing.drawer.draw(random).response[0] - first) > 1e-3);
}

TEST_CASE("an sd of 0 and a correlation of 1 can be drawn, and nothing beyond them") {
  Drawing drawing(random_lines, 1);
  CHECK_FALSE(drawing.set(lines_with(0, 0.3)));
  CHECK_FALSE(drawing.set(lines_with(1, 1)));
  CHECK(says(drawing.set(lines_with(-1, 0)).value_or(""), "sd(a|g) cannot be negative"));
  CHECK(says(drawing.set(lines_with(1, 1.1)).value_or(""), "these correlations"));
}

TEST_CASE("a positive parameter's groups are lognormal about its value") {
  Drawing drawing(R"toml(
      data.response = 'y'
      model.distribution = 'weibull'
      parameters.scale.random = 'g')toml",
                  250);
  REQUIRE_FALSE(drawing.set({{"scale", 5}, {"shape", 1e9}, {"sd(scale|g)", 2}}));
  RandomStream random(2);
  double squares = 0;
  for (const double y : drawing.drawer.draw(random).response)
    squares += std::pow(std::log(y / 5), 2);
  CHECK(squares / 8000 == near(4, 4 * std::sqrt(2.0 / 2000)));
}

TEST_CASE("groups that leave the family's domain are drawn again") {
  Drawing drawing(R"toml(
      model = { distribution = 'poisson', formula = 'k ~ a + b*x' }
      parameters.a.random = 'g')toml",
                  20);
  REQUIRE_FALSE(drawing.set({{"a", 1}, {"b", 1}, {"sd(a|g)", 2}}));
  RandomStream random(3);
  CHECK(std::ranges::all_of(drawing.drawer.draw(random).response,
                            [](double count) { return count >= 0; }));
}

TEST_CASE("a simulation's error falls with the groups, and no single group has a truth") {
  const auto study = [](const std::string& more) {
    return simulate(
        parse_plan("data.file = '" NESTIM_EXAMPLES "/random/design.csv'" + more + R"toml(
        model.formula = 'y ~ a + b*x'
        parameters.a.random = 'g'
        simulate = { n = [60, 240], replications = 200, truth = { a = 1, b = 0, sd = 0.1, 'sd(a|g)' = 2 } })toml"));
  };
  const Simulation simulation = study("");
  REQUIRE(simulation.terms.at(0).name == "a");
  for (const SimulatedCell& cell : simulation.cells) {
    const Measured sd = cell.terms[0].sd;
    CHECK(std::abs(sd.value - 2 / std::sqrt(static_cast<double>(cell.n) / 6)) < 4 * sd.error);
  }
  CHECK_THROWS_WITH(study("\ninference = { derived.own = 'a + 0', at.g = 1 }"),
                    doctest::Contains("each sample has new groups"));
}

TEST_CASE("the bootstrap has the error of groups, and the same bytes on any number of threads") {
  const std::string plan = R"toml(
      model.formula = 'y ~ a + b*x'
      parameters.a.random = 'g'
      inference = { intervals = 'bootstrap', resamples = 100 })toml";
  const Estimate one = fit_all(plan, eight_groups(), {.threads = 1}).fits[0]["a"];
  const Estimate three = fit_all(plan, eight_groups(), {.threads = 3}).fits[0]["a"];
  CHECK(one.lower == three.lower);
  CHECK(one.upper == three.upper);
  // Resamples of the same groups would give a fifth of it.
  CHECK(one.upper - one.lower == near(2 * 1.96 * one.std_error, 0.35));
}

}  // namespace
}  // namespace nestim::test
