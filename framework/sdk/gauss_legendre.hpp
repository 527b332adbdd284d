// Integrals of smooth functions by one Gauss-Legendre rule. The nodes are plain numbers, so an
// integrand that gives jets is differentiated under the integral sign.
#pragma once

#include <array>
#include <cstddef>
#include <numbers>
#include <utility>

#include <nestim/sdk/elementary.hpp>

namespace nestim::detail {

struct QuadratureNode {
  double place, weight;
};

// The rule on [0, 1], by Newton's method on Legendre's polynomial.
template <std::size_t count>
inline constexpr auto gauss_legendre_nodes = [] {
  std::array<QuadratureNode, count> nodes{};
  for (std::size_t i = 0; i < count / 2; ++i) {
    const double angle = std::numbers::pi * (static_cast<double>(i) + 0.75) / (count + 0.5);
    const double s = angle * angle;
    long double x = 1 - s / 2 * (1 - s / 12 * (1 - s / 30 * (1 - s / 56)));  // its cosine, roughly
    long double slope = 0;
    for (int step = 0; step < 6; ++step) {
      long double value = x;
      long double previous = 1;
      for (int n = 2; n <= int{count}; ++n)
        previous = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * previous) / n);
      slope = count * (previous - x * value) / (1 - x * x);
      x -= value / slope;
    }
    const auto weight = static_cast<double>(1 / ((1 - x * x) * slope * slope));
    nodes[2 * i] = {static_cast<double>((1 - x) / 2), weight};
    nodes[2 * i + 1] = {static_cast<double>((1 + x) / 2), weight};
  }
  return nodes;
}();

// The mean of f over [0, 1].
template <std::size_t count, class Function>
auto gauss_legendre(Function f) {
  static_assert(count % 2 == 0);
  decltype(f(0.0)) sum = 0.0;
  for (const auto& [place, weight] : gauss_legendre_nodes<count>) sum = sum + weight * f(place);
  return sum;
}

// The integral over s > 0 of an f that falls about as exp(-slope s - curvature s^2 / 2) does.
template <class T, class Function>
auto integrate_tail(T slope, T curvature, Function f) {
  constexpr double fall = 55;        // 37 would reach rounding; the rest is for a slower f
  constexpr std::size_t nodes = 32;  // which resolve such a fall to rounding
  const T length = 2 * fall / (slope + sqrt(square(slope) + 2 * fall * curvature));
  return length * gauss_legendre<nodes>([&](double u) { return f(u * length); });
}

}  // namespace nestim::detail
