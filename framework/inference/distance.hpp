// How far a fitted distribution lies from the data.
#pragma once

#include <vector>

#include <nestim/strategy/landscape.hpp>

namespace nestim {

// A row on the scale of its own fitted cdf, given that it was recorded at all.
struct Placed {
  double lower, upper;  // equal for an exact value
  double count;
  bool survives;    // it is right-censored
  std::size_t row;  // of the sample
};

// The point must stand at the fit's estimates. Empty for a distribution without a cdf.
std::vector<Placed> place_rows(Landscape& landscape, const Fit& fit);

// Kolmogorov and Smirnov's largest gap between the uniform cdf and the Kaplan-Meier estimate, which
// is known only at the ends of intervals. NaN if intervals overlap.
double ks_distance(std::vector<Placed> rows);

}  // namespace nestim
