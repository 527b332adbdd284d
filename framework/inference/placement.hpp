// Each row on the scale of its own fitted cdf, given that it was recorded at all.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <nestim/strategy/landscape.hpp>

namespace nestim {

struct Placed {
  double lower, upper;  // equal for an exact value
  double count;
  bool survives;    // it is right-censored
  std::size_t row;  // of the sample
};

// The point must stand at the fit's estimates. Gives the rows a block at a time, and then false if
// some could not be placed, as for a distribution without a cdf.
bool place_blocks(Landscape& landscape, const Fit& fit,
                  const std::function<void(std::span<const Placed>)>& take);
// All rows, or none.
std::vector<Placed> place_rows(Landscape& landscape, const Fit& fit);

}  // namespace nestim
