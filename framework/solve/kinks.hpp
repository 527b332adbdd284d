// Newton's method stalls where the slope jumps, as it does in abs and max. The gradients from all
// sides of such a point still show the way down, or that there is none: Burke, Lewis and Overton
// (2005), SIAM Journal on Optimization 15, 751-779.
#pragma once

#include <nestim/optimize/local_search.hpp>

namespace nestim {

// It has converged if 0 is an average of gradients from close by. It does not follow constraints,
// but only stays where they are met.
Solution descend_along_kinks(LocalSearch& local, const Space& space, const Solution& from);

}  // namespace nestim
