// An objective without data about its minimum. No rise of it means more than another, so the
// pictures span a large change of each variable.
#pragma once

#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

ProfileCurves landscape_of(Solver& solver);

}  // namespace nestim
