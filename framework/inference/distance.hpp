// How far a fitted distribution lies from the data.
#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

// Kolmogorov and Smirnov's largest gap between the fitted cdf and the Kaplan-Meier estimate, which
// is known only at the ends of intervals. NaN if intervals overlap. The fit must have estimates.
double ks_distance(Solver& solver);

}  // namespace nestim
