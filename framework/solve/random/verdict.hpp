// The status of a fit with random effects. The likelihood is level in an sd of 0 whether or not
// that is its maximum, and the ridges between sds are arcs: the usual examination can read neither.
#pragma once

#include <nestim/solve/random/start.hpp>

namespace nestim {

// From where a descent has ended. It goes on from any better point that it finds.
Conclusion conclude_random(Estimation& estimation, const RandomStart& start, const Minimum& end);

}  // namespace nestim
