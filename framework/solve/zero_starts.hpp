// A start of 0 says nothing of a variable's size. The derivatives there may.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

// Gives each variable that starts at 0 the least move that changes the objective or a constraint by
// its own size, if that is far from the scale that it has.
void measure_zero_starts(Estimation& estimation, Start& start);

}  // namespace nestim
