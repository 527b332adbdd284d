// Groups that each have one response throughout, such as all successes or all failures. A deviation
// that is great enough fits any of them with certainty, so that nothing may hold its sd.
#pragma once

#include <nestim/solve/random/start.hpp>

namespace nestim {

// The coefficient of a large sd whose levels are all of that kind, if there is one.
std::optional<std::size_t> sd_of_all_or_none(const Model& model, const RandomStart& start,
                                             const Vector& theta);

// If its profile rises ever more slowly. The integral must be exact, however large the sd.
std::optional<Conclusion> follow_sd_out(Estimation& estimation, const RandomStart& start,
                                        const Space& space, std::size_t sd);

}  // namespace nestim
