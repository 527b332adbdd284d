#pragma once

#include <span>

#include <nestim/sdk/operation.hpp>

namespace nestim {

// The rounding error of an operation's result, from its operands and their errors.
inline double error_of(std::uint32_t code, double result, double a, double of_a, double b,
                       double of_b) {
  // An operand's error is magnified before it is passed through, or it would be rounded away.
  constexpr double magnification = 64;
  double error = epsilon / 2 * std::abs(result);
  if (code == NESTIM_OP_ADD || code == NESTIM_OP_SUBTRACT) return error + of_a + of_b;
  if (code == NESTIM_OP_MULTIPLY) return error + std::abs(b) * of_a + (std::abs(a) + of_a) * of_b;
  if (code == NESTIM_OP_EXP) return error + result * of_a;
  if (of_a > 0)
    error += std::abs(operate(code, a + magnification * of_a, b) - result) / magnification;
  if (of_b > 0 && operand_count(code) == 2)
    error += std::abs(operate(code, a, b + magnification * of_b) - result) / magnification;
  return error;
}

// How far rounding may have moved a formula's value at one row, by carrying each operation's error
// through those after it. It shows cancellation, as in 1 - exp(-x/k) for a huge k. `scratch` holds
// two values for each operation.
double rounding_error(const nestim_program& program, std::span<const double> parameters,
                      std::span<const double> predictors, std::span<double> scratch);

}  // namespace nestim
