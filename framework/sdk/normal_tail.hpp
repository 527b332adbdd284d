// The standard normal's log-cdf and quantile, and Mills' ratio M(u) = Phi(-u) / phi(u).
#pragma once

#include <array>
#include <numbers>
#include <utility>

#include <nestim/sdk/out_of_line.hpp>
#include <nestim/sdk/special.hpp>

namespace nestim {

// From here on, log_scaled_mills is exact to rounding.
inline constexpr double far_tail = 5;

namespace detail {

inline constexpr double sqrt_half = std::numbers::sqrt2 / 2;

// Laplace's fraction is u M(u) = 1 / (1 + w / (1 + 2 w / (1 + ...))), with w = 1 / u^2. Cut at 32
// levels, that is 1 / (1 + w lower(w) / upper(w)), for two polynomials with positive coefficients.
struct LaplaceFraction {
  std::array<double, 17> lower{1}, upper{1};

  constexpr LaplaceFraction() {
    for (int level = 32; level > 1; --level) {
      auto next = upper;
      for (std::size_t k = 1; k < next.size(); ++k) next[k] += level * lower[k - 1];
      lower = std::exchange(upper, next);
    }
  }
};

struct LogScaledMills {
  template <class T>
  static Taylor<T> at(T v) {
    static constexpr LaplaceFraction fraction;
    const auto w = variable<0>(v * v);
    const auto rest = w * polynomial(w, fraction.lower) / polynomial(w, fraction.upper);
    return taylor(chain(taylor(-log1p(rest)), square(variable<0>(v))));
  }
};

struct LogNdtr {
  template <class T>
  static Taylor<T> at(T z) {
    const auto is_far = z < -far_tail;
    const T near = max(z, -far_tail);
    const T tail = 0.5 * erfc(sqrt_half * abs(near));
    const T cdf = select(near < 0.0, tail, 1.0 - tail);
    const T lost = select(near < 0.0, 0.0, (1.0 - cdf) - tail);  // in rounding 1 - tail
    const T hazard = exp(-0.5 * near * near - log_sqrt_two_pi) / cdf;
    const Taylor<T> body{log(cdf) + lost, hazard, -hazard * (hazard + min(near, 40.0))};
    if (!any(is_far)) return body;

    const auto u = -variable<0>(min(z, -far_tail));
    const auto far = apply<LogScaledMills>(1.0 / u) - log(u) - 0.5 * square(u) - log_sqrt_two_pi;
    return taylor(select(is_far, far, chain(body, variable<0>(z))));
  }
};

}  // namespace detail

// log Phi(z)
template <Real A>
NESTIM_INLINE auto log_ndtr(const A& z) {
  return detail::apply<detail::LogNdtr>(z);
}

// log(u M(u)) as a function of v = 1 / u, for u >= far_tail. It is about -v^2.
template <Real A>
NESTIM_INLINE auto log_scaled_mills(const A& v) {
  return detail::apply<detail::LogScaledMills>(v);
}

namespace detail {

struct LogMills {
  template <class T>
  static Taylor<T> at(T x) {
    const auto u = variable<0>(x);
    return taylor(choose(
        u > far_tail, [&] { return log_scaled_mills(1.0 / u) - log(abs(u)); },
        [&] { return log_ndtr(-u) + 0.5 * square(u) + log_sqrt_two_pi; }));
  }
};

// The derivative of log M(u), which is u - 1 / M(u).
struct LogMillsSlope {
  template <class T>
  static Taylor<T> at(T x) {
    const auto u = variable<0>(x);
    return taylor(choose(
        u > far_tail, [&] { return -u * expm1(-log_scaled_mills(1.0 / u)); },
        [&] { return u - exp(-apply<LogMills>(u)); }));
  }
};

// log(M(u + gap) / M(u)), which is negative.
struct LogMillsDrop {
  auto operator()(const auto& u, const auto& gap) const {
    const auto end = u + gap;
    const auto both_far = [&] {
      return log_scaled_mills(1.0 / end) - log_scaled_mills(1.0 / u) - log1p(gap / abs(u));
    };
    const auto one_far = [&] { return apply<LogMills>(end) - apply<LogMills>(u); };
    const auto none_far = [&] { return gap * (u + 0.5 * gap) + (log_ndtr(-end) - log_ndtr(-u)); };
    const auto wide = [&] { return choose(end > far_tail, one_far, none_far); };
    // Across a narrow gap a difference would cancel, so Gauss's two-point rule integrates the
    // slope.
    const auto narrow = [&] {
      const auto slope = [&](double node) { return apply<LogMillsSlope>(u + node * gap); };
      constexpr double offset = std::numbers::inv_sqrt3 / 2;
      return 0.5 * gap * (slope(0.5 - offset) + slope(0.5 + offset));
    };
    return choose(gap < 0.01, narrow, [&] { return choose(u > far_tail, both_far, wide); });
  }
};

struct LessDrop {
  auto operator()(const auto& u, const auto& gap) const {
    return log_ndtr(-u) + log1mexp(out_of_line(LogMillsDrop{}, u, gap));
  }
};

struct PlusDrop {
  auto operator()(const auto& u, const auto& gap) const {
    const auto whole = log_ndtr(-u);
    const auto drop = out_of_line(LogMillsDrop{}, u, gap);
    const auto complement = whole + log1mexp(drop);
    return choose(
        complement < -0.01, [&] { return log1mexp(complement); },
        [&] { return log_add_exp(log_ndtr(u), whole + drop); });
  }
};

}  // namespace detail

// log M(u)
template <Real A>
NESTIM_INLINE auto log_mills(const A& u) {
  return detail::apply<detail::LogMills>(u);
}

// With D = Phi(-u) M(u + gap) / M(u) and gap > 0, these are log(Phi(-u) - D) and log(Phi(u) + D):
// the two tails of first passages, and of normals convolved with exponentials.
template <Real A, Real B>
NESTIM_INLINE auto log_ndtr_less_drop(const A& u, const B& gap) {
  return out_of_line(detail::LessDrop{}, u, gap);
}

template <Real A, Real B>
NESTIM_INLINE auto log_ndtr_plus_drop(const A& u, const B& gap) {
  return out_of_line(detail::PlusDrop{}, u, gap);
}

// The z at which Phi(z) = p, without derivatives.
template <Real A, class T = detail::PartOf<A>>
  requires(detail::slots_of<A> == 1)
A ndtri(const A& probability) {
  const T p = value_of(probability);
  const T tail = max(min(p, 1.0 - p), 1e-305);
  // Abramowitz and Stegun 26.2.23 is within 4.5e-4; the inverse's Taylor series does the rest.
  const T t = sqrt(-2.0 * log(tail));
  const T z = (2.515517 + t * (0.802853 + t * 0.010328)) /
                  (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
              t;
  const T w = z * z;
  const T r = (tail - 0.5 * erfc(-detail::sqrt_half * z)) * exp(0.5 * w + log_sqrt_two_pi);
  const T higher = z * (7.0 + 6.0 * w) + r * (1.4 + w * (9.2 + 4.8 * w));
  const T lower =
      z + r * (1.0 + r * (0.5 * z + r * (1.0 / 6) * (1.0 + 2.0 * w + 0.25 * r * higher)));
  return select(p < 0.5, lower, -lower);
}

}  // namespace nestim
