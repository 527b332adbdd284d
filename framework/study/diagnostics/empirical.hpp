// A distribution as the data alone estimate it, whatever their censoring: Turnbull's estimate,
// which for right censoring is Kaplan and Meier's, and for exact values the empirical distribution.
#pragma once

#include <span>
#include <vector>

#include <nestim/result/diagnostics.hpp>

namespace nestim {

// So many units, or so much probability, above `lower` and up to `upper`; or at them, if equal.
struct Mass {
  double lower, upper, amount;
};

// In rising order, without overlap. The amounts add up to 1.
std::vector<Mass> estimate_masses(std::vector<Mass> rows);

// Each value with the probability of a smaller one: half of a value's own counts, and all of an
// interval's at its upper end.
std::vector<Xy> plotting_positions(std::span<const Mass> masses);

// At most `most`, which keep every point of the far tails.
std::vector<Xy> thin_positions(std::span<const Xy> positions, std::size_t most);

Histogram histogram_of(std::span<const Mass> masses, double units);
// Gives its bars the heights of these masses instead.
void fill_bars(std::span<const Mass> masses, Histogram& histogram);

}  // namespace nestim
