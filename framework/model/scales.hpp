// Measures of a model at a point: the sizes of a curve's coefficients, and the room above a shift.
#pragma once

#include <span>

#include <nestim/model/guess.hpp>
#include <nestim/model/model.hpp>

namespace nestim {

// For each coefficient of a curve, the change that would move the curve by `sizes[argument]`, in
// root mean square. Others, and those without effect at `theta`, keep their entry of `scales`.
void measure_scales(Model& model, std::span<const double> theta, const Guess& sizes,
                    std::span<double> scales);

// The least distance from any row's shift up to its value.
double least_gap(Model& model, std::span<const double> theta);

}  // namespace nestim
