// The default search for an objective without data, and the status of the point at which it ends.
#pragma once

#include <nestim/solve/examination.hpp>

namespace nestim {

// The plan's starts; for any other variable the middle of its bounds, or else 1.
Vector objective_start(const Model& model);
// A large change of each variable: the size of its start.
Vector objective_scales(const Model& model, const Vector& theta);

// Sets the unit in which a large change from the start changes the objective by about 1.
void take_unit_from_start(Estimation& estimation, const Start& start);

// Descends from a point and diagnoses it. The criterion is left in the unit of the result.
Conclusion settle_objective(Estimation& estimation, Start start);

// From the start and, if the plan gives none or that leads to no point that meets the constraints,
// from others about it.
Conclusion search_objective(Estimation& estimation, const Start& start);

// Diagnoses the point at which a named minimizer stopped, which stays where it is.
Conclusion diagnose_objective(Estimation& estimation, const Start& reached);

}  // namespace nestim
