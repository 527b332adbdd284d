#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "running_curve.hpp"

using namespace nestim;
using namespace nestim::testing;

namespace {

struct Example {
  std::string name, formula;
  Values truth;
  double lowest_x, highest_x;
  std::uint32_t linear_mask;
};

const std::vector<Example> examples{
    {"boxbod", "b1*(1 - exp(-b2*x))", {40, 0.3}, 0, 12, 1},
    {"chwirut", "exp(-b1*x)/(b2 + b3*x)", {0.3, 0.02, 0.03}, 0.2, 5, 0},
    {"rat42", "b1/(1 + exp(b2 - b3*x))", {9, 4, 0.2}, 0, 45, 1},
    {"mgh09", "b1*(x^2 + b2*x)/(x^2 + b3*x + b4)", {2, 0.5, 0.7, 0.6}, 0, 6, 1},
    {"bennett5", "b1*(b2 + x)^(-1/b3)", {-50, 4, 1.4}, 1, 20, 1},
    {"nelson", "b1 - b2*x1*exp(-b3*x2)", {3, 0.002, -0.4}, 1, 12, 3}};

TypedCurve typed_form(const Example& example, const nestim_curve& curve, bool in_predictors) {
  return {example.formula,
          {curve.parameters, curve.parameters + curve.parameter_count},
          {curve.predictors, curve.predictors + curve.predictor_count},
          in_predictors};
}

Columns draw_predictors(const Example& example, const nestim_curve& curve, std::size_t rows) {
  std::mt19937 random(5);
  Columns predictors(curve.predictor_count, Values(rows));
  for (Values& column : predictors)
    for (double& x : column)
      x = std::uniform_real_distribution(example.lowest_x, example.highest_x)(random);
  return predictors;
}

Values values_at(const TypedCurve& typed, const Values& parameters, const Columns& predictors) {
  Values values;
  for (std::size_t row = 0; row < predictors[0].size(); ++row)
    values.push_back(typed.at(0, parameters, predictors, row));
  return values;
}

void check_start(const Example& example, const CurvePlugin& plugin, std::size_t rows, double x_unit,
                 double y_unit) {
  INFO(example.name, ", ", rows, " rows, units ", x_unit, " and ", y_unit);
  const TypedCurve typed = typed_form(example, *plugin.functions, false);
  Columns predictors = draw_predictors(example, *plugin.functions, rows);
  Values response = values_at(typed, example.truth, predictors);
  for (double& y : response) y *= y_unit;
  for (Values& column : predictors)
    for (double& x : column) x *= x_unit;

  Values start(example.truth.size());
  REQUIRE(plugin->start(pointers_to(predictors).data(), response.data(), rows, start.data()) ==
          NESTIM_OK);
  const Values fitted = values_at(typed, start, predictors);
  double worst = 0;
  for (std::size_t row = 0; row < rows; ++row)
    worst = std::max(worst, std::abs(fitted[row] - response[row]));
  CHECK(worst < 0.1 * (std::ranges::max(response) - std::ranges::min(response)));
}

}  // namespace

TEST_CASE("compiled curves agree with the same formulas typed") {
  for (const Registry& registry : registry_per_level()) {
    for (const Example& example : examples) {
      CAPTURE(example.name);
      const CurvePlugin plugin = registry.curve(example.name);
      CHECK(plugin->linear_mask == example.linear_mask);
      CHECK((plugin->flags == NESTIM_LOG_RESPONSE) == (example.name == "nelson"));
      const Columns predictors = draw_predictors(example, *plugin.functions, 135);
      for (const bool in_predictors : {false, true}) {
        const TypedCurve typed = typed_form(example, *plugin.functions, in_predictors);
        RunningCurve curve(plugin, nullptr, in_predictors);
        curve.bind(predictors);
        curve.set(example.truth);
        for (const unsigned order : {0, 1, 2})
          for (const std::size_t count : {1, 7, 128}) curve.check(typed, 135 - count, count, order);
      }
    }
  }
}

TEST_CASE("the compiled logistic is right at its midpoint and far in its tails") {
  const CurvePlugin plugin = Registry({{NESTIM_PLUGIN_DIR}}).curve("rat42");
  const Columns predictors{{-1000, -705, -400, 2, 400, 1000}};
  RunningCurve curve(plugin, nullptr, true);
  curve.bind(predictors);
  curve.set({3, 2, 1});
  curve.check(typed_form(examples[2], *plugin.functions, true), 0, 6, 2);
}

TEST_CASE("a start follows the data closely, in any units") {
  const Registry registry({{NESTIM_PLUGIN_DIR}});
  for (const Example& example : examples)
    for (const std::size_t rows : {12, 500})
      for (const double x_unit : {1e-6, 1.0, 1e6})
        for (const double y_unit : {1e-9, -1.0, 1e9})
          check_start(example, registry.curve(example.name), rows, x_unit, y_unit);
}

TEST_CASE("data that allow no guess give none") {
  const Columns zeros{Values(5, 0.0)};
  const Values response{1, 2, 3, 4, 5};
  Values start(2);
  const CurvePlugin plugin = Registry({{NESTIM_PLUGIN_DIR}}).curve("boxbod");
  CHECK(plugin->start(pointers_to(zeros).data(), response.data(), 5, start.data()) ==
        NESTIM_INFEASIBLE);
}
