// The status of a fit with random effects. The likelihood is level in an sd of 0 whether or not
// that is its maximum, and the ridges between sds are arcs: the usual examination can read neither.
#pragma once

#include <nestim/solve/random/start.hpp>

namespace nestim {

// From where a descent has ended. It goes on from any better point that it finds.
Conclusion conclude_random(Estimation& estimation, const RandomStart& start, const Minimum& end);

// For a descent that has found no optimum. As the sd of a shift goes to 0, the likelihood gets the
// pole or the corner of the fit that pools the groups.
std::optional<Conclusion> conclude_at_end(const Model& model, const RandomStart& start,
                                          const Minimum& end);

}  // namespace nestim
