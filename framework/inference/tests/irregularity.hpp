// Whether Wilks's theorem covers the comparison of a restricted fit with the full one.
#pragma once

#include <string>

#include <nestim/inference/tests/restricted_fit.hpp>

namespace nestim {

// Why their ratio has no chi-square law, as a clause; empty if it has.
std::string irregularity_of(Solver& full, RestrictedFit& restricted);

}  // namespace nestim
