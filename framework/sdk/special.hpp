// Functions that lose their digits, or those of their derivatives, when written in the obvious
// way. Each takes doubles, packs and jets.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <nestim/sdk/elementary.hpp>
#include <nestim/sdk/out_of_line.hpp>

namespace nestim {

inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;
inline constexpr double gumbel_scale_per_sd = 0.77969680123367610791;  // sqrt(6) / pi

namespace detail {

// Rules are compiled once, out of line.
template <class Rule, class T>
[[gnu::const, gnu::noinline, gnu::flatten]] T rule_value(T x) noexcept {
  return Rule::at(x).value;
}

// The compiler moves a call out of a loop only if it returns a register: a struct will not do.
template <class Rule>
[[gnu::const, gnu::noinline, gnu::flatten]] Doubles rule_in_lanes(double x) noexcept {
  const auto [value, slope, curvature] = Rule::at(x);
  Doubles parts{slope, curvature};
  if constexpr (lanes > 2) parts[lanes - 1] = value;
  return parts;
}

template <class Rule>
[[gnu::const, gnu::noinline, gnu::flatten]] Taylor<Pack> pack_rule(Pack x) noexcept {
  return Rule::at(x);
}

template <class Rule, Real A>
NESTIM_INLINE auto apply(const A& a) {
  const auto x = value_of(a);
  if constexpr (slots_of<A> == 1) {
    return chain(Taylor<PartOf<A>>{rule_value<Rule>(x)}, a);
  } else if constexpr (std::is_same_v<PartOf<A>, double>) {
    const Doubles parts = rule_in_lanes<Rule>(x);
    const double value = lanes > 2 ? parts[lanes - 1] : rule_value<Rule>(x);
    return chain(Taylor<double>{value, parts[0], parts[1]}, a);
  } else {
    return chain(pack_rule<Rule>(x), a);
  }
}

// The parts of a jet in variable 0.
template <class T, Slots slots>
NESTIM_INLINE Taylor<T> taylor(const Jet<T, slots>& jet) {
  return {part<0>(jet), part<1>(jet), part<second_column(max_variables, 0, 0)>(jet)};
}

// The coefficients start with the constant.
template <Real A, std::size_t count>
NESTIM_INLINE auto polynomial(const A& x, const std::array<double, count>& coefficients) {
  using T = PartOf<A>;
  Taylor<T> p{coefficients.back(), 0.0, 0.0};
  const T at = value_of(x);
#pragma GCC unroll 32
  for (std::size_t k = count - 1; k > 0; --k) {
    p = {p.value * at + coefficients[k - 1], p.slope * at + p.value, p.curvature * at + p.slope};
  }
  p.curvature *= 2.0;
  return chain(p, x);
}

struct Log1mexp {
  template <class T>
  static Taylor<T> at(T x) {
    const T power = exp(x);
    const auto is_near = x > -0.34;
    const T rest = select(is_near, -small_expm1(x), 1.0 - power);
    const T lost = select(is_near, 0.0, (1.0 - rest) - power);  // in rounding 1 - power
    const T inverse = 1.0 / rest;
    const T odds = power * inverse;
    return {log(rest) + lost, -odds, -odds * inverse};
  }
};

struct LogGumbelCdf {
  template <class T>
  static Taylor<T> at(T z) {
    const T t = exp(min(max(z, -700.0), 7.0));
    const Taylor<T> outer = Log1mexp::at(-t);
    const T slope = -t * outer.slope;
    // 1 - slope - t, whose terms cancel where t is small.
    const T bend = select(t < 0.01, t * (-0.5 + t * (t * t / 720 - 1.0 / 12)), 1.0 - slope - t);
    return {select(z < -700.0, z, outer.value), slope, slope * bend};
  }
};

struct Softplus {
  template <class T>
  static Taylor<T> at(T x) {
    const T small = exp(-abs(x));
    const T share = 1.0 / (1.0 + small);
    return {max(x, 0.0) + log1p(small), select(x > 0.0, share, small * share),
            small * share * share};
  }
};

// Stirling's series is these coefficients of 1/a, 1/a^3, ... It is exact to rounding from the
// threshold on; smaller arguments are raised by as much, with gamma(a + 1) = a gamma(a).
inline constexpr int stirling_threshold = 10;
inline constexpr std::array stirling_terms{1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                           1.0 / 1188, -691.0 / 360360, 1.0 / 156};

struct StirlingRemainder {
  template <class T>
  static Taylor<T> at(T x) {
    constexpr int threshold = stirling_threshold;
    const auto a = variable<0>(x);
    const auto is_small = x < threshold;
    const auto raised = a + select(is_small, T(threshold), T(0.0));
    const auto inverse = 1.0 / raised;
    const auto w = square(inverse);
    const auto sum = inverse * polynomial(w, stirling_terms);
    if (!any(is_small)) return taylor(sum);

    // (a + 1) ... (a + 9), in pairs.
    const auto s = a * raised;
    const auto product = ((s + 9) * (s + 16)) * ((s + 21) * (s + 24)) * (a + 5);
    const auto ninth_power = square(square(w)) * inverse;
    const auto lowered = sum + (a + 0.5) * log(raised / a) - log(product * ninth_power) - threshold;
    return taylor(select(is_small, lowered, sum));
  }
};

// The difference of two Stirling formulas, with n as a factor of every term.
struct LogRisingFactorial {
  template <class A, class N, class Number = JetOf<A, N>>
  Number operator()(const A& a, const N& n) const {
    const auto is_small = a < stirling_threshold;
    Number raising = 0.0;
    for (int k = 0; k < stirling_threshold && any(is_small); ++k)
      raising = raising + select(is_small, log1p(n / (a + k)), 0.0);
    const auto from = a + select(is_small, double{stirling_threshold}, 0.0);
    const auto u = 1.0 / from;
    const auto v = 1.0 / (from + n);
    // The series over 1/a is a polynomial. Its value at u^2, and its divided difference to v^2:
    JetOf<A> series = 0.0;
    Number difference = 0.0;
    for (std::size_t k = stirling_terms.size(); k > 0; --k) {
      difference = difference * square(v) + series;
      series = series * square(u) + stirling_terms[k - 1];
    }
    const auto remainders = -u * v * (series + v * (u + v) * difference);
    return (from - 0.5) * log1p(n * u) + n * (log(from + n) - 1.0 + remainders) - raising;
  }
};

}  // namespace detail

// log(1 - exp(x)) for x < 0. Maechler (2012), "Accurately computing log(1 - exp(-|a|))".
template <Real A>
NESTIM_INLINE auto log1mexp(const A& x) {
  return detail::apply<detail::Log1mexp>(x);
}

// log(1 - exp(-exp(z))), the log-cdf of the standard Gumbel distribution of minima.
template <Real A>
NESTIM_INLINE auto log_gumbel_cdf(const A& z) {
  return detail::apply<detail::LogGumbelCdf>(z);
}

// log(1 + exp(x))
template <Real A>
NESTIM_INLINE auto softplus(const A& x) {
  return detail::apply<detail::Softplus>(x);
}

// log(exp(a) + exp(b))
template <Real A, Real B>
NESTIM_INLINE auto log_add_exp(const A& a, const B& b) {
  const auto gap = a - b;
  return select(gap > 0.0, a, b) + softplus(gap * select(gap > 0.0, -1.0, 1.0));
}

// x log(y), which is 0 where both are.
template <Real A, Real B>
NESTIM_INLINE auto xlogy(const A& x, const B& y) {
  return x * log(select(abs(value_of(x)) + abs(value_of(y)) == 0.0, 1.0, y));
}

// log(t) - (t - 1), whose slope keeps its digits near 1.
template <Real A>
NESTIM_INLINE auto log_less_tangent(const A& t) {
  using T = detail::PartOf<A>;
  const T at = value_of(t);
  return chain(Taylor<T>{log(at) - (at - 1.0), 1.0 - at, -1.0}, t / at);
}

// lgamma(a) less (a - 1/2) log(a) - a + log(2 pi) / 2, for a > 0. Densities written with it keep
// their digits at large shapes, where those terms cancel against others.
template <Real A>
NESTIM_INLINE auto stirling_remainder(const A& a) {
  return detail::apply<detail::StirlingRemainder>(a);
}

// For a > 0. Its derivatives are the digamma and trigamma functions.
template <Real A>
NESTIM_INLINE auto lgamma(const A& a) {
  return (a - 0.5) * log(a) - a + log_sqrt_two_pi + stirling_remainder(a);
}

// lgamma(a + n) - lgamma(a), for a > 0 and any real n >= 0, however much smaller than a.
template <Real A, Real N>
NESTIM_INLINE auto log_rising_factorial(const A& a, const N& n) {
  return out_of_line(detail::LogRisingFactorial{}, a, n);
}

}  // namespace nestim
