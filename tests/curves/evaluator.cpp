#include <random>
#include <string>

#include <doctest/doctest.h>

#include <nestim/sdk/operation.hpp>

#include "formula/random_formula.hpp"
#include "running_curve.hpp"

using namespace nestim;
using namespace nestim::testing;

namespace {

Values draw(std::mt19937& random, std::size_t count) {
  Values values(count);
  for (double& value : values) value = std::uniform_real_distribution(0.5, 1.5)(random);
  return values;
}

// Calls `test` with the formula running at each CPU level.
void at_each_level(const std::string& text, bool in_predictors, const auto& test) {
  static const std::vector<Registry> registries = registry_per_level();
  CAPTURE(text);
  const TypedCurve typed(text, {"a", "b", "c"}, {"x", "z"}, in_predictors);
  const Program program = typed.program();
  const nestim_program view = program.view();
  for (const Registry& registry : registries) {
    RunningCurve curve(registry.formula_evaluator(), &view, in_predictors);
    test(curve, typed);
  }
}

}  // namespace

TEST_CASE("the evaluator agrees with scalar arithmetic on random formulas") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 400; ++trial) {
    at_each_level(random_formula(random, 1 + trial % 6), trial % 3 == 0,
                  [&](RunningCurve& curve, const TypedCurve& typed) {
                    for (const std::size_t rows : {300, 11, 200}) {
                      const Columns predictors{draw(random, rows), draw(random, rows)};
                      curve.bind(predictors);
                      for (unsigned call = 0; call < 4; ++call) {
                        if (call % 2 == 0) curve.set(draw(random, 3));
                        curve.check(typed, call == 1 ? rows - 11 : 0, 11, (call + trial) % 3);
                      }
                    }
                  });
  }
}

TEST_CASE("every function agrees with scalar arithmetic at ties and beyond its domain") {
  const Columns predictors{{-800, -3, -1, 0, 1, 2, 2, 800, not_a_number},
                           {1, -3, 0, 0, not_a_number, 2, 5, 1, 1}};
  for (const char* text :
       {"min(a*x, z)", "max(x, b*z)", "max(x - a, 0)", "min(a, x)", "erfc(a*x)", "pnorm(a*x)",
        "logistic(a*x)", "lgamma(a*x)", "log1p(a*x)", "expm1(a*x)"}) {
    at_each_level(text, false, [&](RunningCurve& curve, const TypedCurve& typed) {
      curve.bind(predictors);
      curve.set({1, 1, 1});
      curve.check(typed, 0, predictors[0].size(), 2);
    });
  }
}

TEST_CASE("a comparison is 1 or 0, or missing") {
  const Columns predictors{{1, 2, 3, not_a_number}};
  const std::vector<std::pair<std::uint32_t, Values>> cases{
      {NESTIM_OP_LESS, {1, 0, 0}}, {NESTIM_OP_LESS_EQUAL, {1, 1, 0}}, {NESTIM_OP_EQUAL, {0, 1, 0}}};
  for (const Registry& registry : registry_per_level()) {
    for (const auto& [code, due] : cases) {
      const std::vector<nestim_operation> operations{
          {NESTIM_OP_PREDICTOR}, {NESTIM_OP_PARAMETER}, {code, 0, 1}};
      const std::vector<std::int32_t> outputs{2, -1, -1};
      const nestim_program program{1, 1, 3, operations.data(), outputs.data()};
      RunningCurve curve(registry.formula_evaluator(), &program, false);
      curve.bind(predictors);
      curve.set({2});
      const Values found = curve.values(4);
      CHECK(Values(found.begin(), found.end() - 1) == due);
      CHECK(std::isnan(found.back()));
      for (std::size_t row = 0; row < due.size(); ++row)
        CHECK(operate(code, predictors[0][row], 2) == due[row]);
    }
  }
}

TEST_CASE("every length of block is served, up to the last row") {
  std::mt19937 random(3);
  const Columns predictors{draw(random, 131), draw(random, 131)};
  at_each_level("a + b*x^c*sin(z)", false, [&](RunningCurve& curve, const TypedCurve& typed) {
    curve.bind(predictors);
    curve.set({1, 2, 3});
    for (std::size_t count = 0; count <= block_rows; ++count)
      curve.check(typed, 131 - count, count, 2);
  });
}

TEST_CASE("many columns of many rows are computed as they are needed") {
  std::mt19937 random(4);
  const Columns predictors{draw(random, 100'000), draw(random, 100'000)};
  std::string text = "0";
  for (int k = 1; k <= 12; ++k) text += " + a*sin(" + std::to_string(k) + "*x)";
  at_each_level(text, false, [&](RunningCurve& curve, const TypedCurve& typed) {
    curve.bind(predictors);
    curve.set({1, 2, 3});
    for (const std::size_t first : {0, 99'900, 128}) curve.check(typed, first, 100, 1);
  });
}

TEST_CASE("zero, negative and overflowing rows are as in scalar arithmetic") {
  const Columns predictors{{0, -2, 1, 0.5, 0, 3, -1, 2, 0}, {0, 1, 709, 800, -800, 400, 2, 3, 4}};
  for (const char* text : {"a*x^b", "a*(x/c)^b", "a*(x - c)^b", "a*(c*x)^9", "a/(1 + (c/x)^b)",
                           "a/(1 + exp(z*c/2))", "a*abs(x - c)"}) {
    at_each_level(text, false, [&](RunningCurve& curve, const TypedCurve& typed) {
      curve.bind(predictors);
      for (const double b : {0.0, 0.5, 1.0, 2.0, 3.0}) {
        CAPTURE(b);
        curve.set({3, b, 2});
        curve.check(typed, 0, 9, 2);
      }
    });
  }
}
