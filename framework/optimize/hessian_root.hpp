// A root for any function, as least squares has one by nature. Where variables are nearly
// collinear, as an intercept is with the slope of a timestamp, the curvature along their ridge is
// lost in the rounding of the Hessian. It is then measured again from the gradient, along the
// ridge, and kept in a factor, whose condition is not squared.
#pragma once

#include <functional>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

// Writes the gradient at a step from the model's point, or gives false.
using GradientBeside = std::function<bool(const Vector& step, Vector& gradient)>;

// Turns the model's Hessian into a root and a remainder. Negative curvature appears in the root as
// positive, and the remainder takes it back.
void factor_hessian(Quadratic& model, const GradientBeside& gradient_beside);

}  // namespace nestim
