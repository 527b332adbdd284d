// Functions that lose their digits, or those of their derivatives, when written in the obvious
// way. Each takes doubles, packs and jets.
#pragma once

#include <array>
#include <numbers>

#include <nestim/sdk/elementary.hpp>

namespace nestim {

inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;
inline constexpr double gumbel_scale_per_sd = 0.77969680123367610791;  // sqrt(6) / pi

namespace detail {

// Rules are compiled once, out of line. The compiler moves a call out of a loop only if it returns
// a plain number, so a function of a parameter is asked for one part at a time.
template <class Rule, double Taylor<double>::*member>
[[gnu::const, gnu::noinline, gnu::flatten]] double scalar_rule(double x) noexcept {
  return Rule::at(x).*member;
}

template <class Rule>
[[gnu::const, gnu::noinline, gnu::flatten]] Pack pack_value(Pack x) noexcept {
  return Rule::at(x).value;
}

template <class Rule>
[[gnu::const, gnu::noinline, gnu::flatten]] Taylor<Pack> pack_rule(Pack x) noexcept {
  return Rule::at(x);
}

template <class Rule, Real A>
NESTIM_INLINE auto apply(const A& a) {
  const auto x = value_of(a);
  if constexpr (std::is_same_v<PartOf<A>, double>) {
    using Parts = Taylor<double>;
    return chain(Parts{scalar_rule<Rule, &Parts::value>(x), scalar_rule<Rule, &Parts::slope>(x),
                       scalar_rule<Rule, &Parts::curvature>(x)},
                 a);
  } else if constexpr (slots_of<A> == 1) {
    return A(pack_value<Rule>(x));
  } else {
    return chain(pack_rule<Rule>(x), a);
  }
}

// The parts of a jet in variable 0.
template <class T, Slots slots>
NESTIM_INLINE Taylor<T> taylor(const Jet<T, slots>& jet) {
  return {part<0>(jet), part<1>(jet), part<second_column(max_variables, 0, 0)>(jet)};
}

struct Log1mexp {
  template <class T>
  static Taylor<T> at(T x) {
    const T power = exp(x);
    const T rest = -expm1(x);
    const T odds = power / rest;
    const T value = choose(
        x > -std::numbers::ln2, [&] { return log(rest); }, [&] { return log1p(-power); });
    return {value, -odds, -odds / rest};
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

struct StirlingRemainder {
  template <class T>
  static Taylor<T> at(T x) {
    // The asymptotic series is exact to rounding from here on; smaller arguments are raised by as
    // much, with gamma(a + 1) = a gamma(a).
    constexpr int threshold = 10;
    const auto a = variable<0>(x);
    const auto is_small = x < threshold;
    const auto raised = a + select(is_small, T(threshold), T(0.0));
    const auto inverse = 1.0 / raised;
    const auto w = square(inverse);
    using Full = std::remove_const_t<decltype(w)>;
    Full sum = 1.0 / 156;
    for (const double coefficient :
         {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12}) {
      sum = sum * w + coefficient;
    }
    sum = sum * inverse;
    if (!any(is_small)) return taylor(sum);

    Full product = 1.0;
    for (int step = 1; step < threshold; ++step) product = product * ((a + step) * inverse);
    const auto lowered = sum + (a + 0.5) * log(raised / a) - log(product) - threshold;
    return taylor(select(is_small, lowered, sum));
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

}  // namespace nestim
