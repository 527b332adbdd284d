// The probability integral transform: each row on the scale of its own fitted cdf, given that it
// was recorded at all, and given its group's effects.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <nestim/solve/solver.hpp>

namespace nestim {

struct PitRow {
  double lower, upper;  // equal for an exact value
  double count;
  bool survives;    // it is right-censored
  std::size_t row;  // of the sample
};

// Of a fit that has estimates. Gives the rows a block at a time, and then false if some have no
// transform, as for a distribution without a cdf.
bool pit_of_blocks(Solver& solver, const std::function<void(std::span<const PitRow>)>& take);

// All rows, or none.
std::vector<PitRow> pit_of_rows(Solver& solver);

}  // namespace nestim
