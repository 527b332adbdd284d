// The library's results as values for R.
#pragma once

#include <span>

#include <nestim/report/pictures/layers.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/result/fit.hpp>

#include "value.hpp"

namespace nestim::r {

// What the quick methods read: a column for each figure of the fits, and one of all their terms.
Value value_of(const Fits& fits);
// A matrix of each fit's parameters, as a vector.
Value covariances_of(const Fits& fits);
// The points of all fits in turn.
Value value_of(std::span<const Bands> bands);
Value value_of(std::span<const TestResult> tests);
Value value_of(const std::vector<Picture>& pictures);

}  // namespace nestim::r
