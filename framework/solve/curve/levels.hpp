// Among many levels, one descent of all leaves some level in a wrong minimum of its own, and no
// draw for all can bring it back. And a level without a minimum keeps such a descent going for all
// its budget. So each is searched and judged alone, with what the levels share held.
#pragma once

#include <optional>

#include <nestim/optimize/multistart.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// Whether levels are many, and have a nonlinear parameter.
bool has_levels_to_search(const Model& model);
// Of a descent of all those levels, before each has been searched.
inline constexpr Effort effort_before_levels{same_minimum / 100, 50};

// For least squares, from the best minimum so far. If some levels have no finite optimum, neither
// has the whole, and it gives that conclusion.
std::optional<Conclusion> restart_each_level(Estimation& estimation, Multistart& multistart);

}  // namespace nestim
