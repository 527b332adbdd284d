// Constraints for a minimizer that does not take them: the method of multipliers of Hestenes,
// Powell and Rockafellar, with the rules of Birgin and Martinez (2014), "Practical Augmented
// Lagrangian Methods for Constrained Optimization".
#pragma once

#include <nestim/optimize/minimizer.hpp>

namespace nestim {

// Whether the minimizer leaves any of these constraints to an augmented Lagrangian.
bool needs_augmented_lagrangian(const Minimizer& minimizer, const nestim_objective& problem);

// As nestim_minimizer.minimize. Inequalities go to a minimizer that takes them.
nestim_status minimize_augmented(const Minimizer& minimizer, void* instance,
                                 const nestim_objective& problem, double* x, nestim_claim& claim);

}  // namespace nestim
