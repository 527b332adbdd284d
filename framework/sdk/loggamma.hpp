// The log-gamma distribution in the form of Prentice (1974), Biometrika 61, 539: w = log(q^2 y) /
// q, where y is a gamma variate of shape 1 / q^2. At q = 0 it is the standard normal.
#pragma once

#include <nestim/sdk/box_cox.hpp>
#include <nestim/sdk/incomplete.hpp>

namespace nestim {
namespace detail {

struct LogLogGammaCdf {
  template <class W, class Q, class Number = JetOf<W, Q>>
  Number operator()(const W& w, const Q& q) const {
    const auto u = q * w;
    // The expansion does not divide by q, and is exact to rounding within these limits.
    const auto central = abs(q) < 0.25 && abs(u) < 0.5;
    const auto by_expansion = [&] {
      const auto inward = select(w > 0.0, 1.0, -1.0);
      const Number z = inward * w * sqrt(exprel2(u));
      const Number tail = gamma_tail_by_expansion(z, inward * q);
      return select(w > 0.0, log1mexp(tail), tail);
    };
    const auto by_gamma = [&] {
      // y may be no double. Below these limits P is a power of y, and above them Q is exp(-y).
      constexpr double least = -60;

      const auto shape = 1.0 / square(select(central, 1.0, q));
      const auto most = 200.0 - log(min(value_of(shape), 1.0));
      const auto held = select(u < least, least, select(u > most, most, u));
      const Number y = shape * exp(held);
      const Number beyond = select(u > most, y - shape * exp(u), shape * (u - held));
      const Number tail = out_of_line(GammaTail{}, shape, y) + beyond;
      const auto upper = GammaTail::is_upper(value_of(shape), value_of(y));
      const auto is_wanted = (upper && q < 0.0) || (!upper && q > 0.0);
      return select(is_wanted, tail, select(u > most, 0.0, log1mexp(tail)));
    };
    return choose(central, by_expansion, by_gamma);
  }
};

}  // namespace detail

template <Real W, Real Q>
NESTIM_INLINE auto log_loggamma_pdf(const W& w, const Q& q) {
  const auto v = square(q);
  const auto remainder = select(v < 1e-8, v / 12.0, stirling_remainder(1.0 / v));
  return -0.5 * square(w) * exprel2(q * w) - (remainder + log_sqrt_two_pi);
}

// The survival is the cdf at -w and -q.
template <Real W, Real Q>
NESTIM_INLINE auto log_loggamma_cdf(const W& w, const Q& q) {
  return out_of_line(detail::LogLogGammaCdf{}, w, q);
}

}  // namespace nestim
