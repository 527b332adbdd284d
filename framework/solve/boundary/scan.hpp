// Traces the profile of a pivot over the logarithm of its gap, from next to the nearest value to
// where the family has become its limit, and finds every local minimum on the way.
#pragma once

#include <nestim/solve/boundary/search.hpp>

namespace nestim {

// Offers the lowest. `theta` is the start, and then the point of a plateau or edge.
Approach scan_pivot(Estimation& estimation, const Space& space, std::size_t pivot, Vector& theta,
                    Multistart& multistart);

// Such a scale cannot follow the pivot, so that the profile has narrow minima.
bool has_constrained_scale(const Problem& problem);

}  // namespace nestim
