// The criterion around a fit: the profile of each parameter and, for two, the whole surface.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/result/portrait.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// `cost` is that of one evaluation for all the fits that are drawn, in rows: the greater it is, the
// fewer points are taken.
Terrain survey(Solver& solver, const std::optional<Cutoff>& cutoff, double cost);

}  // namespace nestim
