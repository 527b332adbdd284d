// The special functions, against the table that distributions/make_reference.py writes.
#include <array>
#include <cmath>
#include <fstream>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/sdk/bessel.hpp>
#include <nestim/sdk/incomplete_beta.hpp>
#include <nestim/sdk/loggamma.hpp>
#include <nestim/sdk/owen.hpp>

namespace nestim {
namespace {

// The arguments, and then the columns.
using Line = std::vector<double>;

std::vector<Line> lines_of(const std::string& name) {
  std::vector<Line> lines;
  std::ifstream file(NESTIM_FUNCTIONS_FILE);
  for (std::string text; std::getline(file, text);) {
    if (!text.starts_with(name + " ")) continue;
    std::istringstream fields(text.substr(name.size()));
    Line& line = lines.emplace_back();
    for (double value = 0; fields >> value;) line.push_back(value);
  }
  REQUIRE(lines.size() > 5);
  return lines;
}

// Each column is measured by what it adds over a change of each argument by its own size.
void check_columns(const Line& found, const Line& line, std::size_t count, double least) {
  REQUIRE(line.size() == count + found.size());
  Line units{1};
  for (std::size_t i = 0; i < count; ++i) units.push_back(line[i] == 0 ? 1 : std::abs(line[i]));
  for (std::size_t i = 1; i <= count; ++i)
    for (std::size_t j = 1; j <= i; ++j) units.push_back(units[i] * units[j]);
  double largest = 0;
  for (std::size_t n = 0; n < found.size(); ++n)
    largest = max(largest, std::abs(line[count + n]) * units[n]);
  CHECK(std::abs(found[0] - line[count]) <= 1e-13 * max(std::abs(line[count]), least));
  for (std::size_t n = 1; n < found.size(); ++n) {
    CAPTURE(n);
    CHECK(std::abs(found[n] - line[count + n]) * units[n] < 1e-12 * largest);
  }
}

// Each line shares its pack with the next, which is mostly for another method. A value's error is
// relative to it, or to `least` for a logarithm that passes through 0.
template <std::size_t... k>
void check_table(const std::string& name, auto function, double least = 0) {
  constexpr std::size_t count = sizeof...(k);
  const std::vector<Line> lines = lines_of(name);
  for (std::size_t row = 0; row < lines.size(); ++row) {
    INFO(name, ", row ", row);
    const Line& line = lines[row];
    const Line& next = lines[(row + 1) % lines.size()];
    Line found;
    for (const Pack part : function(variable<k>(select(first_lanes(1), line[k], next[k]))...).parts)
      found.push_back(part[0]);
    check_columns(found, line, count, least);
    found[0] = function(line[k]...);
    check_columns(found, line, count, least);
  }
}

bool agrees(double found, double expected) {
  return std::abs(found - expected) <= 1e-13 * std::abs(expected);
}

TEST_CASE("the incomplete beta function is accurate at tiny and at large shapes") {
  check_table<0, 1, 2>("log_beta_p", [](auto... all) { return log_beta_p(all...); });
  check_table<0, 1>("log_rising_factorial",
                    [](auto... all) { return log_rising_factorial(all...); });
  // I_x(a, 1) is x^a.
  CHECK(agrees(log_beta_q(1.0, 3.0, 0.25), 3 * std::log(0.75)));
  CHECK(agrees(log_beta_p(1e30, 1.0, 1.0, 5e-30), -5));
  CHECK(log_beta_p(2.0, 3.0, 0.0) == -infinity);
  CHECK(log_beta_p(2.0, 3.0, 1.0) == 0);
  CHECK(std::isnan(log_beta_p(2.0, 3.0, not_a_number)));
  // At a shape a, the last bit of x is worth sqrt(a) of the result's.
  CHECK(std::abs(log_beta_p(1e16, 1e16, 0.5) + std::numbers::ln2) < 1e8 * epsilon);
}

TEST_CASE("the Bessel functions are accurate in the order too") {
  check_table<0, 1>(
      "log_scaled_bessel_i", [](auto... all) { return log_scaled_bessel_i(all...); }, 1);
  check_table<0, 1>(
      "log_scaled_bessel_k", [](auto... all) { return log_scaled_bessel_k(all...); }, 1);
  for (const double x : {0.01, 3.0, 60.0}) {
    CHECK(agrees(bessel_i(-0.5, x), std::cosh(x) * std::sqrt(2 / (std::numbers::pi * x))));
    CHECK(agrees(bessel_k(0.5, x), std::exp(-x) * std::sqrt(std::numbers::pi / (2 * x))));
  }
  CHECK(agrees(bessel_i(0.0, 0.0), 1));
}

TEST_CASE("Owen's T has relative accuracy") {
  check_table<0, 1>("owens_t", [](auto... all) { return owens_t(all...); });
}

TEST_CASE("quotients are smooth through a shape of 0") {
  check_table<0, 1>("log1p_over", [](auto... all) { return log1p_over(all...); });
  check_table<0, 1>("expm1_over", [](auto... all) { return expm1_over(all...); });
  check_table<0>("exprel2", [](auto x) { return exprel2(x); });
}

TEST_CASE("the log-gamma cdf holds where its gamma variate is no double") {
  // At q = 1 it is the Gumbel distribution of minima.
  CHECK(agrees(log_loggamma_cdf(-1e4, 1.0), -1e4));
  CHECK(agrees(log_loggamma_cdf(-300.0, -1.0), -std::exp(300.0)));
  CHECK(log_loggamma_cdf(1e4, 1.0) == 0);
}

TEST_CASE("floor has no derivatives") {
  const auto whole = floor(variable<0>(select(first_lanes(1), -1.5, 2.0)));
  CHECK(whole.size == 1);
  CHECK(value_of(whole)[0] == -2);
  CHECK(value_of(whole)[1] == 2);
}

TEST_CASE("an author's own derivatives pass through the chain rule") {
  const auto formula = [](auto a, auto b, auto c) { return a * square(b) * exp(c); };
  const auto own = [](double a, double b, double c) {
    const double e = std::exp(c);
    const double f = a * b * b * e;
    return Partials<3>{
        f, {b * b * e, 2 * a * b * e, f}, {0, 2 * b * e, 2 * a * e, b * b * e, 2 * a * b * e, f}};
  };
  const auto u = variable<0>(select(first_lanes(1), 0.5, 4.0));
  const auto v = variable<3>(1.5);
  const auto compare = [&](const auto&... arguments) {
    const auto found = with_derivatives(own, arguments...);
    const decltype(found) expected = formula(arguments...);
    for (std::size_t n = 0; n < found.size; ++n)
      for (std::size_t lane = 0; lane < 2; ++lane)
        CHECK(agrees(found.parts[n][lane], expected.parts[n][lane]));
  };
  compare(u * v, sqrt(v), log(u + v));
  compare(2.0, u, square(v));
  CHECK(with_derivatives(own, 2.0, 3.0, 0.0) == 18);
}

}  // namespace
}  // namespace nestim
