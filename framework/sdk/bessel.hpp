// The modified Bessel functions of real order, with derivatives in the order too. Formula numbers
// are those of the NIST DLMF.
//
// Both are integrals of exp(+-(x cosh t - order t)), which has a saddle at sinh t = order / x, of
// curvature hypot(order, x). Through it, the trapezoidal rule converges geometrically.
#pragma once

#include <numbers>

#include <nestim/sdk/series.hpp>
#include <nestim/sdk/special.hpp>

namespace nestim {
namespace detail {

auto hypot(const auto& a, const auto& b) {
  const auto unit = abs(value_of(a)) + abs(value_of(b));
  return unit * sqrt(square(a / unit) + square(b / unit));
}

// A step whose error is below rounding, for a narrow peak and for a wide one.
template <class T>
T saddle_step(T curvature) {
  return 1.0 / sqrt(30.0 + 3.0 * curvature);
}

// Terms that are smaller than the peak by this logarithm count for nothing, even in derivatives.
inline constexpr double saddle_depth = 50;

struct LogScaledBesselK {
  // 10.32.9, over the whole line.
  template <class V, class X, class Number = JetOf<V, X>>
  Number operator()(const V& signed_order, const X& x) const {
    using T = PartOf<Number>;
    constexpr int most_nodes = 10000;  // on each side: they span every t whose cosh is a double
    const auto order = abs(signed_order);
    const T curvature = hypot(value_of(order), value_of(x));
    const T sinh_peak = value_of(order / x);
    const T cosh_less_one = sinh_peak * value_of(order / (curvature + x));
    const T peak = log1p(sinh_peak + cosh_less_one);
    const T step = saddle_step(curvature);
    Number sum = 1.0;
    for (const double side : {-1.0, 1.0}) {
      for (int n = 1; n < most_nodes; ++n) {
        const T s = side * n * step;
        const T rise = 2.0 * sinh(peak + 0.5 * s) * sinh(0.5 * s);  // of cosh t
        const auto exponent = order * s - x * rise;
        const auto counts = exponent > -saddle_depth;
        if (!any(counts)) break;
        sum = sum + select(counts, exp(exponent), 0.0);
      }
    }
    return order * peak - x * cosh_less_one + log(0.5 * step * sum);
  }

  template <class T>
  static T sinh(T t) {
    const T grown = expm1(abs(t));
    return select(t < 0.0, -0.5, 0.5) * (grown + grown / (1.0 + grown));
  }
};

struct LogScaledBesselI {
  template <class V, class X, class Number = JetOf<V, X>>
  Number operator()(const V& order, const X& x) const {
    // From here the integrand falls by exp(-saddle_depth) within half a turn.
    const auto is_large = square(order) + square(x) > square(saddle_depth / 2);
    const auto by_series = [&] {  // 10.25.2
      const auto quarter = select(is_large, 0.0, 0.25 * square(x));
      const auto ratio = [&](int n) { return quarter / (n * (order + n)); };
      return xlogy(order, 0.5 * x) - lgamma(order + 1.0) + log(sum_series<Number>(ratio)) - x;
    };
    const auto by_saddle = [&] {  // 10.32.12, along t = peak + i angle
      using T = PartOf<Number>;
      constexpr int nodes = 22;  // which reach that depth, or half a turn, at any curvature
      const Number curvature = hypot(order, x);
      const T step = saddle_step(value_of(curvature));
      Number sum = 0.5;
      for (int n = 1; n <= nodes; ++n) {
        const T angle = n * step;
        sum = sum + exp(curvature * (-2.0 * square(sin(0.5 * angle)))) *
                        cos(order * (angle - sin(angle)));
      }
      const Number excess = order * (order / (curvature + x));  // of the curvature over x
      return excess - order * log1p((order + excess) / x) + log(std::numbers::inv_pi * step * sum);
    };
    return choose(is_large, by_saddle, by_series);
  }
};

}  // namespace detail

// log(exp(-x) I(x)), for order > -1 and x > 0, or order = x = 0.
template <Real V, Real X>
NESTIM_INLINE auto log_scaled_bessel_i(const V& order, const X& x) {
  return out_of_line(detail::LogScaledBesselI{}, order, x);
}

// log(exp(x) K(x)), for any order and x > 0.
template <Real V, Real X>
NESTIM_INLINE auto log_scaled_bessel_k(const V& order, const X& x) {
  return out_of_line(detail::LogScaledBesselK{}, order, x);
}

template <Real V, Real X>
NESTIM_INLINE auto log_bessel_i(const V& order, const X& x) {
  return log_scaled_bessel_i(order, x) + x;
}

template <Real V, Real X>
NESTIM_INLINE auto log_bessel_k(const V& order, const X& x) {
  return log_scaled_bessel_k(order, x) - x;
}

template <Real V, Real X>
NESTIM_INLINE auto bessel_i(const V& order, const X& x) {
  return exp(log_bessel_i(order, x));
}

template <Real V, Real X>
NESTIM_INLINE auto bessel_k(const V& order, const X& x) {
  return exp(log_bessel_k(order, x));
}

}  // namespace nestim
