// How far constraints let a variable go.
#pragma once

#include <nestim/optimize/nesting.hpp>

namespace nestim {

// The coordinate at which the constraints of the nesting's function stop a variable that moves in
// a direction from a point. Nothing unless the conditions of an extreme are met there.
std::optional<double> extreme_under_constraints(const Nesting& nesting, const Space& space,
                                                const Vector& from, std::size_t variable,
                                                double direction);

}  // namespace nestim
