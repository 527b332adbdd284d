#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/formula/formula.hpp>

#include "refusal.hpp"

using namespace nestim;
using namespace nestim::testing;

namespace {

using Names = std::vector<std::string>;

Names names_of(const Formula& formula) {
  Names names;
  for (const Symbol& symbol : formula.symbols) names.push_back(symbol.name);
  return names;
}

double at(const std::string& text, const std::vector<double>& values) {
  return parse_formula(text, "").evaluate(values);
}

std::string model_error(const std::string& text) {
  return refusal([&] { parse_model_formula(text, "plan.toml:3"); });
}

}  // namespace

TEST_CASE("operators bind as in mathematics") {
  CHECK(at("a + b*c", {2, 3, 4}) == 14);
  CHECK(at("a - b - c", {2, 3, 4}) == -5);
  CHECK(at("a / b / c", {24, 3, 4}) == 2);
  CHECK(at("a^b^c", {2, 3, 2}) == 512);
  CHECK(at("a**b**c", {2, 3, 2}) == 512);
  CHECK(at("-a^2", {3}) == -9);
  CHECK(at("-2^2", {}) == -4);
  CHECK(at("a^-2*b", {2, 8}) == 2);
  CHECK(at("a - -b + +a", {2, 8}) == 12);
  CHECK(at("1.5e2 + .5 + 2. + 1E-1*10", {}) == 153.5);
  CHECK(at("pi", {}) == std::numbers::pi);
}

TEST_CASE("functions and powers have their usual values") {
  const double x = 0.7;
  const std::vector<std::pair<std::string, double>> cases{{"exp(x)", std::exp(x)},
                                                          {"log(x)", std::log(x)},
                                                          {"log10(x)", std::log10(x)},
                                                          {"sqrt(x)", std::sqrt(x)},
                                                          {"abs(-x)", x},
                                                          {"erfc(x)", std::erfc(x)},
                                                          {"pnorm(x)", 0.758036347776927},
                                                          {"logistic(x)", 0.6681877721681662},
                                                          {"lgamma(x)", std::log(std::tgamma(x))},
                                                          {"log1p(x)", std::log1p(x)},
                                                          {"expm1(x)", std::expm1(x)},
                                                          {"min(3, x, 2)", x},
                                                          {"max(x, min(2, 3))", 2},
                                                          {"sin(x)", std::sin(x)},
                                                          {"cos(x)", std::cos(x)},
                                                          {"tan(x)", std::tan(x)},
                                                          {"atan(x)", std::atan(x)},
                                                          {"tanh(x)", std::tanh(x)},
                                                          {"erf(x)", std::erf(x)},
                                                          {"(-x)^7", std::pow(-x, 7)},
                                                          {"(-x)^11", std::pow(-x, 11)},
                                                          {"x^-2.5", std::pow(x, -2.5)},
                                                          {"x^0.3", std::pow(x, 0.3)},
                                                          {"x^0", 1},
                                                          {"-x - 1", -1.7},
                                                          {"-1 + x/-1", -1.7}};
  for (const auto& row : cases) {
    CAPTURE(row.first);
    CHECK(at(row.first, {x}) == doctest::Approx(row.second).epsilon(1e-15).scale(0));
  }
}

TEST_CASE("names are listed once, in order of appearance") {
  const ModelFormula model =
      parse_model_formula("log(y) ~ β*dose.mg + `flow rate`/β + tau[very fast] + 0*_z + `pi`", "");
  CHECK(names_of(model.response) == Names{"y"});
  CHECK(names_of(model.location) ==
        Names{"β", "dose.mg", "flow rate", "tau[very fast]", "_z", "pi"});
  CHECK(names_of(parse_formula("a\u00a0+\n\tin + exp + e^2 + `e`^a", "")) ==
        Names{"a", "in", "exp", "e"});
}

TEST_CASE("the caller's functions become symbols") {
  const Names calls{"quantile", "survival"};
  const Formula ratio = parse_formula("quantile(1 - 0.5)/quantile(0.1) + quantile(0.5)", "", calls);
  REQUIRE(ratio.symbols.size() == 2);
  CHECK(ratio.symbols[0].is_call);
  CHECK(ratio.symbols[0].argument == 0.5);
  CHECK(ratio.evaluate(std::vector{6.0, 2.0}) == 9);
  CHECK(refusal([&] { parse_formula("quantile(p)", "", calls); }).find("must be a number") !=
        std::string::npos);
}

TEST_CASE("substitution merges symbols") {
  const Formula merged =
      parse_formula("k*scale + a", "").substituted("scale", parse_formula("a + b*x", ""));
  CHECK(names_of(merged) == Names{"k", "a", "b", "x"});
  CHECK(merged.evaluate(std::vector{2.0, 3.0, 4.0, 5.0}) == 49);
}

TEST_CASE("equal subexpressions are one node") {
  CHECK(parse_formula("exp(a*x) + exp(x*a)", "").nodes.size() == 5);
  CHECK(parse_formula("1*(x + 0)^1/1", "").nodes.size() == 1);
}

TEST_CASE("a caret stands under the mistake") {
  CHECK(model_error("y ~ a*(1 - exq(x))") ==
        "plan.toml:3: unknown function 'exq'\n"
        "    y ~ a*(1 - exq(x))\n"
        "               ^\n"
        "  Did you mean 'exp'?");
  CHECK(model_error("é ~ β*速度 $").ends_with("    é ~ β*速度 $\n               ^"));
  const std::string sum = repeated("αα + ", 200);
  CHECK(model_error("y ~ " + sum + "? + " + sum)
            .ends_with("\n    ... + " + repeated("αα + ", 8) + "? + " + repeated("αα + ", 3) +
                       "αα +...\n" + std::string(4 + 3 + 3 + 40, ' ') + "^"));
}

TEST_CASE("common slips get their remedy") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"y = a*x", "one ~"},
      {"a*x", "has no ~"},
      {"~ a*x", "no response"},
      {"y ~ a ~ x", "one ~"},
      {"y ~", "before the end"},
      {"", "before the end"},
      {"y ~ 2x", "2*x"},
      {"y ~ flow rate", "back-quotes"},
      {"y ~ (a)(x)", "Multiply with *"},
      {"y ~ a(1 + x)", "a*(...)"},
      {"y ~ ln(x)", "Write log"},
      {"y ~ EXP(x)", "'exp'"},
      {"y ~ pow(x, 2)", "x^y"},
      {"y ~ a*e^(-x)", "Write exp"},
      {"y ~ x/max(x)", "at least two values"},
      {"y ~ pmax(x, 0)", "Write max"},
      {"y ~ min(x, 1", "never closed"},
      {"y ~ exp(x, 1)", "only min and max"},
      {"y ~ exp[-x]", "round brackets"},
      {"y ~ a*(1 + x", "never closed"},
      {"y ~ a*x)", "pair up"},
      {"y ~ exp()", "pair up"},
      {"y ~ tau[a", "never closed"},
      {"y ~ `a", "never closed"},
      {"y ~ 1,5*x", "Decimals take a point"},
      {"y ~ a−b*x", "Write - instead"},
      {"y ~ a*x²", "Write ^2 instead"},
      {"y ~ a*'x'", "back-quotes"},
      {"y ~ a*x > 1", "in brackets"},
      {"y ~ 1e999*x", "out of the range"},
      {"y ~ x + log(0)", "no finite value"},
      {"y ~ `\x1b[2J`", "control character"}};
  for (const auto& row : cases) {
    const std::string message = model_error(row.first);
    CAPTURE(message);
    CHECK(message.find(row.second) != std::string::npos);
    CHECK(message.find('^') != std::string::npos);
    CHECK(message.find('\x1b') == std::string::npos);
  }
}

TEST_CASE("a function's name without a call is a column or a parameter") {
  const Formula formula = parse_formula("min + (max[fast] - min)*logistic + max(erfc, pnorm)", "");
  CHECK(names_of(formula) == Names{"min", "max[fast]", "logistic", "erfc", "pnorm"});
  CHECK(formula.evaluate(std::vector{1.0, 3.0, 0.5, 10.0, 20.0}) == 22);
}

TEST_CASE("min and max of a missing value are missing") {
  for (const char* text : {"min(x, 1)", "min(1, x)", "max(x, 1)", "max(1, x)"})
    CHECK(std::isnan(at(text, {std::nan("")})));
}

TEST_CASE("length and nesting have limits") {
  CHECK(at(repeated("(", 100) + "x" + repeated(")", 100), {2}) == 2);
  for (const char* opening : {"(", "-", "x^", "exp("})
    CHECK(model_error("y ~ " + repeated(opening, 101) + "x").find("limit is 100") !=
          std::string::npos);
  CHECK(model_error("y ~ x" + repeated("+x", 10'000)).find("limit is 20000") != std::string::npos);

  const Formula flat = parse_formula("x" + repeated("+x", 9'999), "");
  CHECK(flat.evaluate(std::vector{1.0}) == 10'000);
  CHECK(flat.derivative(0).evaluate(std::vector{1.0}) == 10'000);
}
