#pragma once

#include <nestim/model/model.hpp>

namespace nestim {

// For each coefficient of a curve, the change that would move the curve by `sizes[argument]`, in
// root mean square. Others, and those without effect at `theta`, keep their entry of `scales`.
void measure_scales(Model& model, const Vector& theta, const Vector& sizes, Vector& scales);

}  // namespace nestim
