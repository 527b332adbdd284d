// Among many levels, one descent of all leaves some level in a wrong minimum of its own, and no
// draw for all can bring it back. So each is searched alone, with what the levels share held.
#pragma once

#include <nestim/optimize/multistart.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// For least squares. It does nothing unless levels are many, and have a nonlinear parameter.
void restart_each_level(Estimation& estimation, Multistart& multistart);

}  // namespace nestim
