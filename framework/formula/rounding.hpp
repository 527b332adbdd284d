#pragma once

#include <span>

#include <nestim/abi/nestim.h>

namespace nestim {

// How far rounding may have moved a formula's value at one row, by carrying each operation's error
// through those after it. It shows cancellation, as in 1 - exp(-x/k) for a huge k. `scratch` holds
// two values for each operation.
double rounding_error(const nestim_program& program, std::span<const double> parameters,
                      std::span<const double> predictors, std::span<double> scratch);

}  // namespace nestim
