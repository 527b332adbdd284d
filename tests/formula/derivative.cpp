#include <cmath>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/formula/formula.hpp>
#include <nestim/formula/program.hpp>

#include "random_formula.hpp"
#include "refusal.hpp"

using namespace nestim;
using namespace nestim::testing;

namespace {

using Indices = std::vector<std::size_t>;

// Central differences of the fourth order.
double difference(const Formula& formula, std::vector<double> point, std::size_t symbol) {
  constexpr double step = 1e-4;
  const double centre = point[symbol];
  const auto at = [&](double steps) {
    point[symbol] = centre + steps * step;
    return formula.evaluate(point);
  };
  return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
}

// The first and second derivatives in all symbols but the first, which is the predictor.
std::vector<double> derivatives(const std::string& text, const std::vector<double>& point) {
  const Formula formula = parse_formula("0*x + 0*a + 0*b + 0*c + " + text, "");
  std::vector<double> all;
  for (std::size_t i = 1; i < point.size(); ++i) {
    const Formula slope = formula.derivative(i);
    all.push_back(slope.evaluate(point));
    for (std::size_t j = 1; j < point.size(); ++j)
      all.push_back(slope.derivative(j).evaluate(point));
  }
  return all;
}

void check_close(const std::vector<double>& found, const std::vector<double>& expected) {
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 1e-8);
}

std::string linear_names(const std::string& text) {
  const Formula formula = parse_formula(text, "");
  Indices candidates;
  for (std::size_t i = 0; i < formula.symbols.size(); ++i)
    if (formula.symbols[i].name != "x") candidates.push_back(i);
  std::string names;
  for (const std::size_t i : linear_symbols(formula, candidates)) names += formula.symbols[i].name;
  return names;
}

Program with_all_as_parameters(const std::string& text) {
  const Formula formula = parse_formula(text, "");
  Indices all(formula.symbols.size());
  std::iota(all.begin(), all.end(), 0);
  return {formula, all, {}, false};
}

std::string joined(std::size_t count, const std::string& sign) {
  std::string text = "b0";
  for (std::size_t i = 1; i < count; ++i) text += sign + "b" + std::to_string(i);
  return text;
}

}  // namespace

TEST_CASE("first and second derivatives match differences") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string text = random_formula(random, 5);
    CAPTURE(text);
    const Formula formula = parse_formula(text, "");
    std::vector<double> point(formula.symbols.size());
    for (double& value : point) value = std::uniform_real_distribution(0.5, 1.5)(random);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const Formula slope = formula.derivative(i);
      CHECK(slope.evaluate(point) == doctest::Approx(difference(formula, point, i)).epsilon(1e-8));
      for (std::size_t j = 0; j < point.size(); ++j)
        CHECK(slope.derivative(j).evaluate(point) ==
              doctest::Approx(difference(slope, point, j)).epsilon(1e-7));
    }
  }
}

TEST_CASE("min and max have the derivatives of the side that is chosen") {
  for (const char* text :
       {"min(a*b, c^2)", "max(a*b, c^2)", "a*max(0, b - c)^2.5", "min(a, b, c)"}) {
    CAPTURE(text);
    const Formula formula = parse_formula(text, "");
    for (const std::vector<double>& point :
         {std::vector{1.2, 0.7, 1.5}, std::vector{1.2, 1.9, 0.6}}) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        const Formula slope = formula.derivative(i);
        check_close({slope.evaluate(point)}, {difference(formula, point, i)});
        for (std::size_t j = 0; j < point.size(); ++j)
          check_close({slope.derivative(j).evaluate(point)}, {difference(slope, point, j)});
      }
    }
  }
  const std::vector tie{0.0, 1.0, 1.0, 1.0};
  CHECK(derivatives("max(a*b, c^2)", tie) == derivatives("a*b", tie));
  CHECK(derivatives("max(1, a*b)", tie) == derivatives("a*b", tie));
  const std::vector before_knot{0.0, 1.0, 0.5, 2.0};
  CHECK(derivatives("a*max(x - c, 0)^b", before_knot) == derivatives("0", before_knot));
}

TEST_CASE("the derivatives of lgamma and of the logistic's tail keep their digits") {
  const auto error_of = [](const char* text, int order, double x, double due) {
    Formula formula = parse_formula(text, "");
    while (order-- > 0) formula = formula.derivative(0);
    return std::abs(formula.evaluate(std::vector{x}) / due - 1);
  };
  using std::numbers::pi;
  CHECK(error_of("lgamma(a)", 1, 1, -std::numbers::egamma) < 1e-14);
  CHECK(error_of("lgamma(a)", 2, 0.5, pi * pi / 2) < 1e-14);
  CHECK(error_of("lgamma(a)", 4, 1, std::pow(pi, 4) / 15) < 1e-14);
  CHECK(error_of("lgamma(a)", 2, 1e200, 1e-200) < 1e-14);
  CHECK(error_of("logistic(a)", 1, 100, std::exp(-100)) < 1e-14);
}

TEST_CASE("derivatives at x = 0 are those of the curve's limit") {
  const std::vector<std::pair<std::string, std::string>> limits{
      {"a*x^b", "0"},
      {"a/(1 + (x/c)^b)", "a"},
      {"a/(1 + (c/x)^b)", "0"},
      {"a*x^b/(c^b + x^b)", "0"},
      {"a*exp(-c/x)", "0"},
      {"a/(1 + exp(b*(log(x) - log(c))))", "a"},
      {"a/(1 + exp(-b*log(x/c)))", "0"},
      {"a*(1 - exp(-c*x))^b", "0"},
      {"(a - a*exp(-c*x))^b", "0"},
      {"a*sqrt(c*x)", "0"},
      {"a*(c*x)^1.5", "0"},
      {"a*exp(-exp(b*log(x/c)))", "a"},
      {"c*a*exp(-(x/c)^b)", "c*a"}};
  for (const auto& row : limits) {
    for (const double b : {0.5, 1.0, 2.0, 2.5}) {
      CAPTURE(row.first);
      CAPTURE(b);
      check_close(derivatives(row.first, {0, 3, b, 2}), derivatives(row.second, {0, 3, b, 2}));
    }
  }
}

TEST_CASE("derivatives of a logistic survive the overflow of its exponential") {
  for (const std::string text :
       {"a/(1 + exp(b*x - c))", "a/(1 + c*exp(b*x))", "a/(1 + exp((x - c)*b))^(1/c)",
        "a*(1 + exp(b*x))^-2", "a/(1 + exp((x - c)/b))", "a/(1 + exp(c*(x - b)/2))",
        "a/(1 + 10^((x - c)*b/2.3))", "a*exp(-c*exp(b*x))"}) {
    for (double x = 300; x < 760; x += x < 690 || x > 715 ? 5 : 0.25) {
      CAPTURE(text);
      CAPTURE(x);
      check_close(derivatives(text, {x, 3, 1, 2}), std::vector(12, 0.0));
    }
  }
  for (double x = 100; x < 700; x += 5) {
    CAPTURE(x);
    const std::vector<double> point{x, 3, 1, 2};
    check_close(derivatives("a*exp(b*x - c)/(1 + exp(b*x - c))", point), derivatives("a", point));
    check_close(derivatives("a*log(1 + exp(b*x - c))", point), derivatives("a*(b*x - c)", point));
  }
}

TEST_CASE("an infinite slope is not hidden") {
  CHECK(std::isinf(parse_formula("a^0.3", "").derivative(0).evaluate(std::vector{0.0})));
  CHECK(std::isinf(parse_formula("sqrt(a)", "").derivative(0).evaluate(std::vector{0.0})));
}

TEST_CASE("linear symbols are found") {
  CHECK(linear_names("a + b*x - c*x^2/3") == "abc");
  CHECK(linear_names("a*exp(-b*x) + c") == "ac");
  CHECK(linear_names("a*b*x") == "a");
  CHECK(linear_names("(a + b*x)/(1 + c*x)") == "ab");
  CHECK(linear_names("a*(b*x + c)") == "bc");
  CHECK(linear_names("a + (b - a)/(1 + (x/c)^d)") == "ab");
  CHECK(linear_names("a*a*x + b/(b + x) + abs(c)").empty());
}

TEST_CASE("a program marks the derivatives that are zero") {
  const Formula formula = parse_formula("a + b*x", "");
  const Program program(formula, Indices{0, 1}, Indices{2}, false);
  const nestim_program view = program.view();
  CHECK(view.operations[view.outputs[1]].constant == 1);
  CHECK(view.operations[view.outputs[2]].code == NESTIM_OP_PREDICTOR);
  CHECK(std::vector(view.outputs + 3, view.outputs + 6) == std::vector{-1, -1, -1});
}

TEST_CASE("parameters and operations have limits") {
  CHECK(with_all_as_parameters("1/(" + joined(64, "*") + ")").view().parameter_count == 64);
  const auto refused = [](const std::string& text) {
    return refusal([&] { with_all_as_parameters(text); });
  };
  CHECK(refused(joined(65, "+")).find("65 parameters, and the limit is 64") != std::string::npos);
  CHECK(refused(joined(129, "+")).find("too many names") != std::string::npos);
  CHECK(refused(repeated("sin(", 90) + joined(64, "*") + repeated(")", 90))
            .find("100000 operations") != std::string::npos);
}
