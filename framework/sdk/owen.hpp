// Owen's T function and the skew-normal cdf, Phi(z) - 2 T(z, shape), with relative accuracy.
//
// Both are probabilities of wedges under two independent normals, with the apex at (h, k) =
// (z, shape z): Owen (1956), Ann. Math. Statist. 27, 1075.
#pragma once

#include <cstddef>
#include <numbers>

#include <nestim/sdk/box_cox.hpp>
#include <nestim/sdk/gauss_legendre.hpp>
#include <nestim/sdk/normal_tail.hpp>

namespace nestim {
namespace detail {

// Within this distance of the origin, differences of probabilities lose under two digits. Beyond
// it, the poles of the wedge's integrand are too far away to disturb the quadrature.
inline constexpr double near_apex = 2;
inline constexpr std::size_t near_nodes = 16;  // enough within that distance

struct LogSkewNormalCdf {
  // For shape >= 0: the cdf at 0, half the normal's growth from there, and twice the probability of
  // the triangle between the origin, (z, 0) and the apex.
  static auto near(const auto& z, const auto& shape) {
    const auto k = shape * z;
    const auto triangle = gauss_legendre<near_nodes>(
        [&](double t) { return expm1_over(1.0, -0.5 * (square(z) + square(t * k))); });
    const auto is_steep = shape > 1.0;
    const auto angle = atan(select(is_steep, 1.0 / shape, shape));
    const auto at_zero = select(is_steep, angle, std::numbers::pi / 2 - angle);
    return log(std::numbers::inv_pi * (at_zero + 0.5 * z * k * triangle) +
               0.5 * erf(sqrt_half * z));
  }

  // log(2 T(h, infinity) - 2 T(h, k / h)) + h^2 / 2
  static auto log_scaled_wedge(const auto& h, const auto& k) {
    using T = decltype(value_of(k));
    const auto integral = integrate_tail(value_of(k), T(1.0), [&](T v) {
      return exp(-v * (k + 0.5 * v)) / (square(h) + square(k + v));
    });
    return log(std::numbers::inv_pi * h * integral) - 0.5 * square(k);
  }

  template <class Z, class A, class Number = JetOf<Z, A>>
  Number operator()(const Z& given, const A& signed_shape) const {
    const auto mirror = select(signed_shape < 0.0, -1.0, 1.0);
    const auto z = mirror * given;
    const auto shape = mirror * signed_shape;
    const auto is_near = square(z) + square(shape * z) < square(near_apex);
    const auto upper = z > 1.0 && !is_near;
    const auto far = [&] {
      const auto h = abs(z);
      const Number scaled = log_scaled_wedge(h, shape * h);
      const Number wedge = scaled - 0.5 * square(h);
      const auto normal_less_wedge = [&] {
        constexpr double log_two = std::numbers::ln2;
        return log_two + log_ndtr(-h) +
               log1mexp(scaled - log_mills(h) + (log_sqrt_two_pi - log_two));
      };
      const auto lower = [&] {
        return select(z < 0.0, wedge, log(erf(sqrt_half * h) + exp(wedge)));
      };
      return choose(upper, normal_less_wedge, lower);
    };
    const Number tail = choose(
        is_near, [&] { return near(z, shape); }, far);
    const auto is_wanted = (upper && mirror < 0.0) || (!upper && mirror > 0.0);
    return select(is_wanted, tail, log1mexp(tail));
  }
};

struct OwensT {
  auto operator()(const auto& h, const auto& a) const {
    const auto by_definition = [&] {
      return a * (0.5 * std::numbers::inv_pi) * gauss_legendre<near_nodes>([&](double t) {
               const auto stretch = 1.0 + square(t * a);
               return exp(-0.5 * square(h) * stretch) / stretch;
             });
    };
    // Here T is no small part of Phi(-|h|).
    const auto by_difference = [&] {
      const auto skewed = exp(out_of_line(LogSkewNormalCdf{}, -abs(h), -abs(a)));
      return select(a < 0.0, -0.5, 0.5) * (skewed - exp(log_ndtr(-abs(h))));
    };
    return choose(abs(a) < 0.5 && abs(a * h) < near_apex, by_definition, by_difference);
  }
};

}  // namespace detail

// The survival is the cdf at -z and -shape.
template <Real Z, Real A>
NESTIM_INLINE auto log_skew_normal_cdf(const Z& z, const A& shape) {
  return out_of_line(detail::LogSkewNormalCdf{}, z, shape);
}

// The integral of exp(-h^2 (1 + t^2) / 2) / (2 pi (1 + t^2)) from t = 0 to a.
template <Real H, Real A>
NESTIM_INLINE auto owens_t(const H& h, const A& a) {
  return out_of_line(detail::OwensT{}, h, a);
}

}  // namespace nestim
