// The beta density and the regularized incomplete beta function, with derivatives in all their
// arguments. Formula numbers are those of the NIST DLMF.
#pragma once

#include <nestim/sdk/gauss_legendre.hpp>
#include <nestim/sdk/series.hpp>
#include <nestim/sdk/special.hpp>

namespace nestim {
namespace detail {

// log(x^a (1 - x)^b / B(a, b)), written so that no large terms cancel when the shapes are large.
NESTIM_INLINE auto log_beta_kernel(const auto& a, const auto& b, const auto& x) {
  const auto constant =
      stirling_remainder(a + b) - stirling_remainder(a) - stirling_remainder(b) - log_sqrt_two_pi;
  const auto by_mean = 1.0 + b / a;
  const auto by_rest = 1.0 + a / b;
  return a * log_less_tangent(x * by_mean) + b * log_less_tangent((1.0 - x) * by_rest) +
         (constant - 0.5 * log(1.0 / a + 1.0 / b));
}

// One tail at x <= 1/2, closely enough to give the other too.
struct BetaTail {
  static auto is_near_end(auto a, auto b, auto x) { return (a + b) * x < 2.0; }
  static auto is_upper(auto a, auto b, auto x) {
    return b * x > a * (1.0 - x) && !is_near_end(a, b, x);
  }

  // 8.17.7. Every term is as small as a, so that the upper tail keeps its digits at a tiny a.
  template <class Number>
  static Number by_series(const auto& a, const auto& b, const auto& x) {
    const auto ratio = [&](int n) {
      return x * ((n + 1.0 - b) / (n + 1.0)) * (1.0 - 1.0 / (a + (n + 1.0)));
    };
    const auto rest = x * (1.0 - b) * (a / (a + 1.0)) * sum_series<Number>(ratio);
    return a * log(x) + log_rising_factorial(b, a) - log_rising_factorial(1.0, a) + log1p(rest);
  }

  // The lower tail over the kernel, where `excess`, a (1 - x) - b x, is not negative. It is 8.17.22
  // as DiDonato and Morris (1992), ACM TOMS 18, 360, contract it: no digits of 1 - x are needed.
  template <class Number>
  static Number by_fraction(const auto& a, const auto& b, const auto& x, const auto& excess) {
    const Number first = (excess + 1.0) * (a / (a + 1.0));
    Number previous = first;
    const auto k = [&](int n) {
      const auto share = x / (a + (2 * n - 1));
      const auto lead = share * (n * (b - n));
      const Number numerator = lead * (a + (n - 1)) * (share * (a + b + (n - 1)));
      const Number denominator =
          n + lead + (a + n) / (a + (2 * n + 1)) * (excess + (2 * n + 1) - n * x);
      return numerator / (std::exchange(previous, denominator) * denominator);
    };
    return continued_fraction<Number>(k) / first;
  }

  // A tail over the kernel, as the integral of the density of the log-odds towards `side`.
  static auto by_quadrature(const auto& a, const auto& b, const auto& x, auto side, auto slope) {
    return integrate_tail(slope, value_of((a + b) * x * (1.0 - x)), [&](auto s) {
      return exp(a * (side * s) - (a + b) * log1p(x * expm1(side * s)));
    });
  }

  template <class A, class B, class X, class Number = JetOf<A, B, X>>
  Number operator()(const A& a, const B& b, const X& x) const {
    const auto near_end = is_near_end(value_of(a), value_of(b), value_of(x));
    const auto upper = is_upper(value_of(a), value_of(b), value_of(x));
    const auto side = select(upper, 1.0, -1.0);
    const auto excess = side * ((a + b) * x - a);
    // Within 4 sd of the mean, the fraction needs ever more terms as both shapes grow.
    const auto central = a > 200.0 && b > 200.0 && square(excess) < 16.0 * (a + b) * x * (1.0 - x);

    const auto inner = [&] { return by_quadrature(a, b, x, side, value_of(excess)); };
    const auto outer = [&] {
      const auto used = select(near_end || central, 0.0, select(upper, 1.0 - x, x));
      return by_fraction<Number>(select(upper, b, a), select(upper, a, b), used, excess);
    };
    const auto at_end = [&] {
      return by_series<Number>(a, select(near_end, b, 1.0), select(near_end, x, 1e-20));
    };
    return choose(near_end, at_end,
                  [&] { return log_beta_kernel(a, b, x) + log(choose(central, inner, outer)); });
  }
};

// I_x(a, b) is 1 - I_y(b, a), and so only the lesser of x and y is read.
struct LogBetaP {
  auto operator()(const auto& a, const auto& b, const auto& x, const auto& y) const {
    const auto swaps = y < x;
    const auto own = select(swaps, b, a);
    const auto other = select(swaps, a, b);
    const auto lesser = select(swaps, y, x);
    const auto is_outside = lesser <= 0.0;
    const auto at = select(is_outside, 1e-20, lesser);
    const auto tail = out_of_line(BetaTail{}, own, other, at);
    const auto upper = BetaTail::is_upper(value_of(own), value_of(other), value_of(at));
    const auto is_wanted = (upper && swaps) || (!upper && !swaps);
    return select(is_outside, select(swaps, 0.0, -infinity),
                  select(is_wanted, tail, log1mexp(tail)));
  }
};

}  // namespace detail

template <Real X, Real A, Real B>
NESTIM_INLINE auto log_beta_pdf(const X& x, const A& a, const B& b) {
  return detail::log_beta_kernel(a, b, x) - log(x * (1.0 - x));
}

// The logarithms of I_x(a, b) and of 1 - I_x(a, b), for a, b > 0. Give y, which is 1 - x, where it
// is known more closely than that.
template <Real A, Real B, Real X, Real Y>
NESTIM_INLINE auto log_beta_p(const A& a, const B& b, const X& x, const Y& y) {
  return out_of_line(detail::LogBetaP{}, a, b, x, y);
}

template <Real A, Real B, Real X, Real Y>
NESTIM_INLINE auto log_beta_q(const A& a, const B& b, const X& x, const Y& y) {
  return log_beta_p(b, a, y, x);
}

template <Real A, Real B, Real X>
NESTIM_INLINE auto log_beta_p(const A& a, const B& b, const X& x) {
  return log_beta_p(a, b, x, 1.0 - x);
}

template <Real A, Real B, Real X>
NESTIM_INLINE auto log_beta_q(const A& a, const B& b, const X& x) {
  return log_beta_p(b, a, 1.0 - x, x);
}

}  // namespace nestim
