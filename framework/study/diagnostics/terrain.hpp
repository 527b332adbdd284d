// The criterion around a fit: the profile of each parameter and, for two, the whole surface.
#pragma once

#include <nestim/inference/rule.hpp>
#include <nestim/result/portrait.hpp>
#include <nestim/search/solver.hpp>

namespace nestim {

// `cost` is that of one evaluation for all the fits that are drawn, in rows: the greater it is, the
// fewer points are taken. The solver's point is left anywhere.
Terrain survey(Solver& solver, const std::optional<Rule>& rule, double cost);

}  // namespace nestim
