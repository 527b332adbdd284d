// The figures of made-up comparisons and simulations.
#include <algorithm>

#include <doctest/doctest.h>

#include <nestim/report/pictures/pages.hpp>

#include "hostile.hpp"

namespace nestim {
namespace {

const Series& series_of(const Plot& plot, const std::string& label) {
  const auto found = std::ranges::find(plot.series, label, &Series::label);
  REQUIRE(found != plot.series.end());
  return *found;
}

double height_at(const Series& steps, double x) {
  double height = 0;
  for (const Xy& point : steps.points) height = point.x <= x ? point.y : height;
  return height;
}

TEST_CASE("profiles count solved runs only, against the cheapest on each problem") {
  const auto solved = [](std::size_t problem, std::size_t contender, double cost) {
    return Run{.problem = problem,
               .contender = contender,
               .outcome = Run::Outcome::solved,
               .ranked = true,
               .evaluations_to_target = cost,
               .seconds_to_target = 1,
               .values_to_accuracy = {cost / 2, cost, not_a_number, not_a_number}};
  };
  const Comparison comparison{
      .problems = {{.label = "p", .parameters = 1}, {.label = "q", .parameters = 3}},
      .contenders = {{.label = "a"}, {.label = "b"}},
      .runs =
          {solved(0, 0, 40),
           solved(0, 1, 10),
           solved(1, 0, 400),
           {.problem = 1, .contender = 1, .ranked = true, .false_claim = true, .evaluations = 2}},
      .ranking = {{.contender = 0, .runs = 2, .solved = 2},
                  {.contender = 1, .runs = 2, .solved = 1}}};
  const Page page = page_of(comparison);
  const std::vector<Plot> plots = page.figures().at(0).plots;
  CHECK(height_at(series_of(plots.at(0), "a"), 3.9) == 0.5);
  CHECK(height_at(series_of(plots.at(0), "a"), 4) == 1);
  CHECK(height_at(series_of(plots.at(0), "b"), 1) == 0.5);
  CHECK(height_at(series_of(plots.at(0), "b"), 1e9) == 0.5);
  CHECK(height_at(series_of(plots.at(2), "a"), 99) == 0.5);
  CHECK(height_at(series_of(plots.at(2), "a"), 100) == 1);

  const std::vector<Plot> by_accuracy = page.sections.at(4).figures.at(0).plots;
  REQUIRE(by_accuracy.size() == 2);
  CHECK(height_at(series_of(by_accuracy[0], "a"), 49) == 0.5);
  CHECK(height_at(series_of(by_accuracy[0], "a"), 50) == 1);
  CHECK(height_at(series_of(by_accuracy[1], "a"), 50) == 0.5);

  const std::string& grid = page.sections.at(2).html;
  CHECK(holds(grid, "#bdd7e7'>40<"));
  CHECK(holds(grid, "color:white'>10<"));
  CHECK(occurrences(grid, ">false<") == 1);
}

TEST_CASE("a simulation's lines are its bias and RMSE, in order of n") {
  const auto cell = [](std::size_t n, double bias) {
    return SimulatedCell{.truth = {1},
                         .n = n,
                         .strategy = "s",
                         .terms = {{.bias = {bias, 0.1}, .sd = {4, 0.1}, .rmse = {5 + bias, 0.1}}}};
  };
  const Simulation simulation{.intervals = "none",
                              .truth_names = {"t"},
                              .terms = {{"t"}},
                              .cells = {cell(32, 1), cell(8, 3)},
                              .summary = {{.strategy = "s", .terms = {{}}}}};
  const std::vector<Figure> figures = page_of(simulation).figures();
  REQUIRE(figures.size() == 2);
  const Plot& bias = figures[0].plots.at(0);
  CHECK(series_of(bias, "s").points.at(0).x == 8);
  CHECK(series_of(bias, "s").points.at(0).y == 3);
  CHECK(std::ranges::count(bias.series.at(0).points, 7, &Xy::y) == 1);
  CHECK(series_of(figures[1].plots.at(0), "s").points.at(1).y == 6);
}

}  // namespace
}  // namespace nestim
