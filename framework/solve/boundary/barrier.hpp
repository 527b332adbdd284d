// What the scan does for one pivot, for ends that differ from row to row or have no pivot: a
// barrier keeps them clear of the values, and is drawn back step by step (Fiacco and McCormick,
// 1968). The minimum that goes with the barrier either stays behind, or follows it to a value.
#pragma once

#include <nestim/solve/boundary/search.hpp>

namespace nestim {

// Gives the approach of each coefficient, and offers the minimum if all have stayed behind. `theta`
// is the start, and then the point at which the barrier was last.
std::vector<Approach> follow_barrier(Estimation& estimation, const Space& space,
                                     const Indices& coefficients, Vector& theta,
                                     Multistart& multistart);

}  // namespace nestim
