// The criterion around a fit: the profile of each parameter and, for two, the whole surface.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// `cost` is that of one evaluation for all the fits that are drawn, in rows: the greater it is, the
// fewer points are taken.
ProfileCurves profile_curves_of(Solver& solver, const std::optional<Cutoff>& cutoff, double cost);

}  // namespace nestim
