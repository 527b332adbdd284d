// How far a fitted distribution lies from the data.
#pragma once

#include <nestim/strategy/landscape.hpp>

namespace nestim {

// Kolmogorov and Smirnov's largest gap between the fitted cdf and the Kaplan-Meier estimate, which
// is known only at the ends of intervals. NaN if intervals overlap. The point must stand at the
// fit's estimates.
double ks_distance(Landscape& landscape, const Fit& fit);

}  // namespace nestim
