// The elementary functions of jets.
#pragma once

#include <numbers>

#include <nestim/sdk/jet.hpp>

namespace nestim {

template <Real A>
NESTIM_INLINE auto square(const A& a) {
  using T = detail::PartOf<A>;
  const T x = value_of(a);
  return chain(Taylor<T>{x * x, x + x, 2.0}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto exp(const Jet<T, slots>& a) {
  // exp(a) times a jet that does not wait for it.
  return exp(value_of(a)) * chain(Taylor<double>{1, 1, 1}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto expm1(const Jet<T, slots>& a) {
  const T slope = exp(value_of(a));
  return chain(Taylor<T>{expm1(value_of(a)), slope, slope}, a);
}

// Logarithms divide by their argument first, since its square may underflow.
template <class T, Slots slots>
NESTIM_INLINE auto log(const Jet<T, slots>& a) {
  return chain(Taylor<T>{log(value_of(a)), 1.0, -1.0}, a / value_of(a));
}

// A jet whose logarithm has been worked out ahead.
template <Slots slots>
struct WithLog : Jet<Pack, slots> {
  using Base = Jet<Pack, slots>;
  Pack logarithm;
};

template <Slots slots>
NESTIM_INLINE auto log(const WithLog<slots>& a) {
  return chain(Taylor<Pack>{a.logarithm, 1.0, -1.0}, a / value_of(a));
}

template <class T, Slots slots>
NESTIM_INLINE auto log1p(const Jet<T, slots>& a) {
  return chain(Taylor<T>{log1p(value_of(a)), 1.0, -1.0}, a / (1.0 + value_of(a)));
}

template <class T, Slots slots>
NESTIM_INLINE auto sqrt(const Jet<T, slots>& a) {
  const T root = sqrt(value_of(a));
  return chain(Taylor<T>{root, 0.5 * root, -0.25 * root}, a / value_of(a));
}

template <class T, Slots slots>
NESTIM_INLINE auto abs(const Jet<T, slots>& a) {
  return a * select(a < 0.0, -1.0, 1.0);
}

template <class T, Slots slots>
NESTIM_INLINE Constant<T> floor(const Jet<T, slots>& a) {
  return floor(value_of(a));
}

// The base must be positive, unless the power is a plain number.
template <class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto pow(const A& base, const B& power) {
  if constexpr (std::is_arithmetic_v<B>) {
    const auto term = [&](double factor, double exponent) {
      return factor == 0 ? 0.0 : factor * pow(value_of(base), exponent);
    };
    const double n = power;
    return chain(Taylor<detail::PartOf<A>>{term(1, n), term(n, n - 1), term(n * (n - 1), n - 2)},
                 base);
  } else {
    return exp(power * log(base));
  }
}

template <class T, Slots slots>
NESTIM_INLINE auto sin(const Jet<T, slots>& a) {
  const T sine = sin(value_of(a));
  return chain(Taylor<T>{sine, cos(value_of(a)), -sine}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto cos(const Jet<T, slots>& a) {
  const T cosine = cos(value_of(a));
  return chain(Taylor<T>{cosine, -sin(value_of(a)), -cosine}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto tan(const Jet<T, slots>& a) {
  const T tangent = tan(value_of(a));
  const T slope = 1.0 + tangent * tangent;
  return chain(Taylor<T>{tangent, slope, 2.0 * tangent * slope}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto atan(const Jet<T, slots>& a) {
  const T x = value_of(a);
  const T slope = 1.0 / (1.0 + x * x);
  return chain(Taylor<T>{atan(x), slope, -2.0 * x * slope * slope}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto tanh(const Jet<T, slots>& a) {
  const T value = tanh(value_of(a));
  const T decay = exp(-2.0 * abs(value_of(a)));
  const T slope = 4.0 * decay / square(1.0 + decay);
  return chain(Taylor<T>{value, slope, -2.0 * value * slope}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto erf(const Jet<T, slots>& a) {
  const T x = value_of(a);
  const T slope = 2 * std::numbers::inv_sqrtpi * exp(-x * x);
  return chain(Taylor<T>{erf(x), slope, -2.0 * x * slope}, a);
}

template <class T, Slots slots>
NESTIM_INLINE auto erfc(const Jet<T, slots>& a) {
  auto complement = -erf(a);
  complement.parts[0] = erfc(value_of(a));
  return complement;
}

}  // namespace nestim
