#include <array>
#include <cmath>
#include <type_traits>

#include <doctest/doctest.h>

#include <nestim/sdk/normal_tail.hpp>

namespace nestim {
namespace {

using Dense = Jet<double, detail::closure(0b111)>;

bool near(double found, double expected, double tolerance) {
  return std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
}

// Checks a function of two jets against differences of the same function of doubles.
void check_derivatives(auto function, auto plain) {
  constexpr double a = 0.7;
  constexpr double b = 1.3;
  constexpr double h = 1e-4;
  const auto f = [&](int i, int j) { return plain(a + i * h, b + j * h); };
  const std::array<double, 6> expected{f(0, 0),
                                       (f(1, 0) - f(-1, 0)) / (2 * h),
                                       (f(0, 1) - f(0, -1)) / (2 * h),
                                       (f(1, 0) - 2 * f(0, 0) + f(-1, 0)) / (h * h),
                                       (f(1, 1) - f(1, -1) - f(-1, 1) + f(-1, -1)) / (4 * h * h),
                                       (f(0, 1) - 2 * f(0, 0) + f(0, -1)) / (h * h)};
  const Dense found = function(variable<0>(a), variable<1>(b));
  for (std::size_t n = 0; n < expected.size(); ++n) {
    CAPTURE(n);
    CHECK(near(found.parts[n], expected[n], n == 0 ? 1e-14 : 1e-6));
  }
}

void check_derivatives(auto function) { check_derivatives(function, function); }

TEST_CASE("arithmetic and elementary functions match differences") {
  check_derivatives([](auto a, auto b) { return (a * b - 2) / (3 - a) + -b / 4; });
  check_derivatives([](auto a, auto b) { return exp(a * b) + expm1(a / b) + square(a - b); });
  check_derivatives([](auto a, auto b) { return log(a * b) + log1p(a / b) + sqrt(a + b); });
  check_derivatives([](auto a, auto b) { return pow(a, b) + pow(a - b, 3) + pow(2.0, b); });
  check_derivatives([](auto a, auto b) { return sin(a * b) + cos(a / b) + tan(a * b); });
  check_derivatives([](auto a, auto b) { return atan(a * b) + tanh(a - b) + abs(a - b); });
  check_derivatives([](auto a, auto b) { return erf(a * b) + erfc(a / b); });
  check_derivatives([](auto a, auto b) { return select(a < b, a * b, log(-a)); });
}

TEST_CASE("compound assignment matches the same formula of doubles") {
  const auto steps = [](auto total, auto a, auto b) {
    total += a;
    total *= total;
    total -= b / 2;
    total /= b;
    return total *= 3;
  };
  check_derivatives([&](auto a, auto b) { return steps(accumulator(1.0, a, b), a, b); },
                    [&](double a, double b) { return steps(1.0, a, b); });

  WithLog<1> x{Pack(2.0), log(Pack(2.0))};
  x *= 4;
  CHECK(near(value_of(log(x))[0], std::log(8.0), 1e-15));
}

TEST_CASE("a condition on rows combines with one on parameters") {
  const Mask first = first_lanes(1);
  const bool yes = any(first);
  CHECK((any(first && yes) && !any(!yes && first) && all(yes || first) && !all(first || !yes)));
}

TEST_CASE("special functions match their definitions") {
  const auto log_phi = [](double z) { return std::log(std::erfc(-z / std::sqrt(2.0)) / 2); };
  check_derivatives([](auto a, auto b) { return lgamma(a * b) + lgamma(10 * b); },
                    [](double a, double b) { return std::lgamma(a * b) + std::lgamma(10 * b); });
  check_derivatives([](auto a, auto b) { return log1mexp(-a * b) + softplus(a - b); },
                    [](double a, double b) { return log(1 - exp(-a * b)) + log(1 + exp(a - b)); });
  check_derivatives([](auto a, auto b) { return log_add_exp(a, b) + xlogy(a, b); },
                    [](double a, double b) { return log(exp(a) + exp(b)) + a * log(b); });
  check_derivatives([](auto a, auto b) { return log_ndtr(a * b) + log_ndtr(-8 * a * b); },
                    [&](double a, double b) { return log_phi(a * b) + log_phi(-8 * a * b); });
  CHECK(xlogy(0.0, 0.0) == 0);
}

TEST_CASE("ndtri inverts the normal cdf") {
  for (const double p : {1e-300, 1e-100, 1e-17, 1e-3, 0.1, 0.49, 0.5}) {
    CHECK(near(log_ndtr(ndtri(p)), std::log(p), 1e-14));
  }
  CHECK(near(ndtri(0.975), 1.959963984540054, 1e-15));
}

TEST_CASE("a jet stores only what can differ from zero, and has lanes only if it must") {
  const auto a = variable<0>(2.0);
  const auto b = variable<5>(3.0);
  CHECK((a + b).size == 3);
  CHECK((a * b).size == 4);
  CHECK((log(a) + b).size == 4);
  CHECK(std::is_same_v<decltype(value_of(log(a) * b)), double>);
  CHECK(std::is_same_v<decltype(value_of(a * Pack(1.0))), Pack>);
}

TEST_CASE("lane_by_lane gives each lane its own branch, with the chain rule") {
  const auto function = [](auto a, auto b) -> JetOf<decltype(a), decltype(b)> {
    if (a > b) return exp(a) * b;
    return a / b;
  };
  const Pack x = select(first_lanes(1), 0.5, 4.0);
  const auto b = variable<1>(1.5);
  const auto found = lane_by_lane(function, variable<0>(x) * b, square(b));
  for (std::size_t lane = 0; lane < 2; ++lane) {
    const Dense expected = function(variable<0>(x[lane]) * b, square(b));
    for (std::size_t n = 0; n < Dense::size; ++n) {
      CHECK(near(found.parts[n][lane], expected.parts[n], 1e-14));
    }
  }
}

}  // namespace
}  // namespace nestim
