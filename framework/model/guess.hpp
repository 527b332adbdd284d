// First guesses of a distribution's parameters from values.
#pragma once

#include <nestim/model/problem/problem.hpp>

namespace nestim {

// The plugin's own guess or, for want of one, a guess from each parameter's role. A shifted
// family takes `shift` as given, or chooses one if it is NaN.
Vector guess_parameters(const Distribution& distribution, nestim_sample values,
                        double shift = not_a_number);

// Parameters as a block of one row takes them. They must outlive it.
inline SmallVector<const double*, 8> as_one_row(std::span<const double> parameters) {
  SmallVector<const double*, 8> columns;
  for (const double& value : parameters) columns.push_back(&value);
  return columns;
}

// A scale for values that may all be the same.
double spread_of(const nestim_sample& values);

}  // namespace nestim
