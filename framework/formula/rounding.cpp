#include <cmath>

#include <nestim/formula/rounding.hpp>
#include <nestim/sdk/operation.hpp>

namespace nestim {

double rounding_error(const nestim_program& program, std::span<const double> parameters,
                      std::span<const double> predictors, std::span<double> scratch) {
  // An operand's error is magnified before it is passed through, or it would be rounded away.
  constexpr double magnification = 64;
  const std::span values = scratch.first(program.operation_count);
  const std::span errors = scratch.last(program.operation_count);
  const auto result = static_cast<std::size_t>(program.outputs[0]);
  for (std::size_t i = 0; i <= result; ++i) {
    const auto& [code, left, right, constant] = program.operations[i];
    errors[i] = 0;
    if (operand_count(code) == 0) {
      values[i] = constant;
      if (code == NESTIM_OP_PARAMETER) values[i] = parameters[left];
      if (code == NESTIM_OP_PREDICTOR) values[i] = predictors[left];
      continue;
    }
    const double a = values[left];
    const double b = values[right];
    values[i] = operate(code, a, b);
    errors[i] = epsilon / 2 * std::abs(values[i]);
    if (errors[left] > 0)
      errors[i] +=
          std::abs(operate(code, a + magnification * errors[left], b) - values[i]) / magnification;
    if (errors[right] > 0 && operand_count(code) == 2)
      errors[i] +=
          std::abs(operate(code, a, b + magnification * errors[right]) - values[i]) / magnification;
  }
  return std::isfinite(errors[result]) ? errors[result] : 0;
}

}  // namespace nestim
