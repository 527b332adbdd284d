#include <cmath>

#include <nestim/formula/rounding.hpp>
#include <nestim/sdk/operation.hpp>

namespace nestim {

double rounding_error(const nestim_program& program, std::span<const double> parameters,
                      std::span<const double> predictors, std::span<double> scratch) {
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
    errors[i] = error_of(code, values[i], a, errors[left], b, errors[right]);
  }
  return std::isfinite(errors[result]) ? errors[result] : 0;
}

}  // namespace nestim
