// What the operations of a nestim_program mean, in scalar arithmetic.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

constexpr unsigned operand_count(std::uint32_t code) {
  if (code <= NESTIM_OP_PREDICTOR) return 0;
  return code >= NESTIM_OP_NEGATE && code <= NESTIM_OP_EXPM1 && code != NESTIM_OP_CHAIN ? 1 : 2;
}

namespace detail {

// Unlike std::lgamma, it writes to no global.
inline double log_gamma(double a) {
  int sign = 0;
  return a < 0 ? not_a_number : ::lgamma_r(a, &sign);
}

// Derivative n + 1 of lgamma. The recurrence raises `a` to where the asymptotic series is exact to
// rounding. Both are scaled by (-1)^(n + 1) n!, which leaves the sum of (a + k)^-(n + 1).
inline double polygamma(double a, double n) {
  if (!(a >= 0)) return not_a_number;
  constexpr std::array bernoulli{1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                 5.0 / 66, -691.0 / 2730, 7.0 / 6};
  const double series_from = 10 + 2 * n;
  const auto inverse_power = [n](double x) {
    double power = 1;
    for (int k = 0; k < n; ++k) power /= x;
    return power;
  };
  double sum = 0;
  for (; a < series_from; a += 1) sum += inverse_power(a) / a;
  const double power = inverse_power(a);
  sum += (n == 0 ? -std::log(a) : power / n) + 0.5 * power / a;
  double term = power * (n + 1) / (2 * a * a);
  for (double k = 2; const double number : bernoulli) {
    sum += number * term;
    term *= (n + k) * (n + k + 1) / ((k + 1) * (k + 2) * a * a);
    k += 2;
  }
  for (int k = 1; k <= n; ++k) sum *= -k;
  return -sum;
}

inline double unless_missing(double a, double b, double result) {
  return std::isunordered(a, b) ? not_a_number : result;
}

}  // namespace detail

// An operation of one operand ignores `b`.
inline double operate(std::uint32_t code, double a, double b) {
  // clang-format off
  switch (code) {
    case NESTIM_OP_ADD:      return a + b;
    case NESTIM_OP_SUBTRACT: return a - b;
    case NESTIM_OP_MULTIPLY: return a * b;
    case NESTIM_OP_DIVIDE:   return a / b;
    case NESTIM_OP_POWER:    return std::pow(a, b);
    case NESTIM_OP_NEGATE:   return -a;
    case NESTIM_OP_EXP:      return std::exp(a);
    case NESTIM_OP_LOG:      return std::log(a);
    case NESTIM_OP_SQRT:     return std::sqrt(a);
    case NESTIM_OP_ABS:      return std::abs(a);
    case NESTIM_OP_SIGN:     return (a > 0) - (a < 0);
    case NESTIM_OP_SIN:      return std::sin(a);
    case NESTIM_OP_COS:      return std::cos(a);
    case NESTIM_OP_TAN:      return std::tan(a);
    case NESTIM_OP_ATAN:     return std::atan(a);
    case NESTIM_OP_TANH:     return std::tanh(a);
    case NESTIM_OP_ERF:      return std::erf(a);
    case NESTIM_OP_CHAIN:    return a == 0 || b == 0 ? 0 : a * b;
    case NESTIM_OP_ERFC:     return std::erfc(a);
    case NESTIM_OP_PNORM:    return 0.5 * std::erfc(a * (-0.5 * std::numbers::sqrt2));
    case NESTIM_OP_LOGISTIC: return 1 / (1 + std::exp(-a));
    case NESTIM_OP_LGAMMA:   return detail::log_gamma(a);
    case NESTIM_OP_LOG1P:    return std::log1p(a);
    case NESTIM_OP_EXPM1:    return std::expm1(a);
    case NESTIM_OP_POLYGAMMA:  return detail::polygamma(a, b);
    case NESTIM_OP_MIN:        return detail::unless_missing(a, b, b < a ? b : a);
    case NESTIM_OP_MAX:        return detail::unless_missing(a, b, a < b ? b : a);
    case NESTIM_OP_LESS:       return detail::unless_missing(a, b, a < b ? 1 : 0);
    case NESTIM_OP_LESS_EQUAL: return detail::unless_missing(a, b, a <= b ? 1 : 0);
    case NESTIM_OP_EQUAL:      return detail::unless_missing(a, b, a == b ? 1 : 0);
    default:                 return not_a_number;
  }
  // clang-format on
}

}  // namespace nestim
