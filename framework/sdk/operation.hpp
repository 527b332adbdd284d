// What the operations of a nestim_program mean, in scalar arithmetic.
#pragma once

#include <cmath>
#include <cstdint>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

constexpr unsigned operand_count(std::uint32_t code) {
  if (code <= NESTIM_OP_PREDICTOR) return 0;
  return code >= NESTIM_OP_NEGATE && code <= NESTIM_OP_ERF ? 1 : 2;
}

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
    default:                 return not_a_number;
  }
  // clang-format on
}

}  // namespace nestim
