// The estimates of an objective lie one Newton step past the point that was tested, or on the
// bounds that hold it. The objective and the constraints there must bear the test out.
#pragma once

#include <nestim/solve/objective_scales.hpp>

namespace nestim {

// A large change that is too large hides any error. What is below both of these, in the plan's own
// units, needs no closer look; otherwise x^4 would be followed to the least double.
inline constexpr double slight_value = 1e-10, slight_move = 1e-5;

// Moves a minimum to its estimates, and gives it the value there, unless doubts are left.
Doubts take_last_step(Estimation& estimation, Conclusion& result);

}  // namespace nestim
