// Quotients that are 0/0 where a shape is 0, with values and derivatives that are smooth through
// it.
#pragma once

#include <array>
#include <cstddef>

#include <nestim/sdk/special.hpp>

namespace nestim {
namespace detail {

// term(0), term(1), ...: the coefficients of a series.
template <std::size_t count>
constexpr auto coefficients(auto term) {
  std::array<double, count> list{};
  for (std::size_t n = 0; n < count; ++n) list[n] = term(static_cast<double>(n));
  return list;
}

constexpr double factorial(double n) {
  double product = 1;
  for (; n > 1; --n) product *= n;
  return product;
}

// Where c x is less than this, the quotients below are x to rounding.
inline constexpr double negligible_bend = 1e-17;

}  // namespace detail

// log(1 + c x) / c, which is x at c = 0.
//
// Each derivative in c follows from the one before by a subtraction that cancels where c x is
// small. There the second comes from its series, and the first from that. The same holds for
// expm1_over.
template <Real X, Real C>
NESTIM_INLINE auto log1p_over(const X& x, const C& c) {
  using T = detail::PartOf<X, C>;
  constexpr double reach = 0.06;  // of the series; beyond it under 3 digits cancel
  static constexpr auto terms =
      detail::coefficients<13>([](double n) { return (n + 1) * (n + 2) / (n + 3); });
  const auto at = value_of(x);
  const auto shape = value_of(c);
  const auto inverse = 1.0 / shape;
  const T u = shape * at;
  const T f = select(abs(u) < detail::negligible_bend, at, log1p(u) * inverse);
  const T fx = 1.0 / (1.0 + u);
  const T lean = at * fx;
  const auto is_near = abs(u) < reach;
  const T near_fcc = at * at * at * detail::polynomial(-u, terms);
  const T fc = select(is_near, -0.5 * (shape * near_fcc + lean * lean), (lean - f) * inverse);
  const T fcc = select(is_near, near_fcc, -(lean * lean + 2.0 * fc) * inverse);
  return chain(Partials<2, T>{f, {fx, fc}, {-shape * fx * fx, -lean * fx, fcc}}, x, c);
}

// (exp(c x) - 1) / c, which is x at c = 0: the inverse of log1p_over, and Box and Cox's transform
// of exp(x).
template <Real X, Real C>
NESTIM_INLINE auto expm1_over(const X& x, const C& c) {
  using T = detail::PartOf<X, C>;
  constexpr double reach = 0.25;
  static constexpr auto terms =
      detail::coefficients<12>([](double n) { return 1 / (detail::factorial(n) * (n + 3)); });
  const auto at = value_of(x);
  const auto shape = value_of(c);
  const auto inverse = 1.0 / shape;
  const T u = shape * at;
  const T fx = exp(u);
  const auto is_near = abs(u) < reach;
  const T less_one = select(is_near, detail::small_expm1(u), fx - 1.0);
  const T f = select(abs(u) < detail::negligible_bend, at, less_one * inverse);
  const T lean = at * fx;
  const T near_fcc = at * at * at * detail::polynomial(u, terms);
  const T fc = select(is_near, 0.5 * (at * lean - shape * near_fcc), (lean - f) * inverse);
  const T fcc = select(is_near, near_fcc, (at * lean - 2.0 * fc) * inverse);
  return chain(Partials<2, T>{f, {fx, fc}, {shape * fx, lean, fcc}}, x, c);
}

// 2 (exp(x) - 1 - x) / x^2, which is 1 at x = 0.
template <Real X>
NESTIM_INLINE auto exprel2(const X& x) {
  using T = detail::PartOf<X>;
  constexpr double reach = 0.5;
  static constexpr auto terms =
      detail::coefficients<15>([](double n) { return 2 / detail::factorial(n + 2); });
  const auto u = variable<0>(T(value_of(x)));
  const auto far = 2.0 * (exp(u) - 1.0 - u) * square(1.0 / u);
  return chain(detail::taylor(select(abs(u) < reach, detail::polynomial(u, terms), far)), x);
}

}  // namespace nestim
