// Quantiles from a cdf. Plugins inline it, and the host runs it for those that have no quantile.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include <nestim/sdk/special.hpp>

namespace nestim::detail {

// The middle one of the doubles between two. Any interval closes in 64 halvings, in any units.
inline double middle_double(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const auto sum = std::bit_cast<std::uint64_t>(abs(low)) + std::bit_cast<std::uint64_t>(abs(high));
  return (low < 0 ? -1 : 1) * std::bit_cast<double>(sum / 2);
}

// The role of a parameter that lies in the body of the distribution.
constexpr std::uint32_t central_role(bool is_positive) {
  return is_positive ? NESTIM_SCALE : NESTIM_LOCATION;
}

struct CdfPoint {
  Pack log_cdf, log_pdf;
  Pack log_pdf_slope;  // in x. Where it is not known, 0 costs one order of convergence
};

// Halley's method on the log-odds, which are nearly straight in both tails, against x or, on
// positive values, log x. Halving takes over where a step leaves the bracket or progress is slow.
// `centre` is in the body of the distribution, and at(x) gives a CdfPoint.
template <bool is_positive>
Pack invert_cdf(Pack p, Pack start, Pack centre, auto at) {
  constexpr int patience = 12;  // steps, after which every other one halves
  constexpr double largest = std::numeric_limits<double>::max();
  const Pack target = log(p / (1.0 - p));
  Pack low = is_positive ? std::numeric_limits<double>::min() : -largest;
  Pack high = largest;
  Pack x = min(high, max(low, start));
  Mask done = first_lanes(0);
  for (int step = 0; step < patience + 2 * 66 && !all(done); ++step) {
    const auto [log_cdf, log_pdf, log_pdf_slope] = at(x);
    const Pack log_sf = log1mexp(log_cdf);
    const Pack excess = log_cdf - log_sf - target;
    // A cdf that is NaN has overflowed, far out on one side of the centre.
    const Mask above = excess > 0.0 || (!(excess <= 0.0) && x > centre);
    high = select(above, x, high);
    low = select(above, low, x);

    const Pack stretch = is_positive ? x : 1.0;
    const Pack slope = stretch * exp(log_pdf - log_cdf - log_sf);
    const Pack bend =
        (is_positive ? 1.0 : 0.0) + stretch * log_pdf_slope + slope * (2.0 * exp(log_cdf) - 1.0);
    const Pack move = -excess / max(0.5 * slope, slope - 0.5 * excess * bend);
    Pack next = is_positive ? x * exp(move) : x + move;
    const Mask arrived = abs(excess) < 4e-6;  // the error left is about the cube of this
    const Mask useful = arrived || (next > low && next < high);
    if (const Mask halve = step >= patience && step % 2 == 0 ? !arrived : !useful; any(halve)) {
      next = select(halve, each_lane(middle_double, low, high), next);
    }
    x = select(done, x, next);
    done = done || arrived || next == low || next == high;
  }
  return x;
}

}  // namespace nestim::detail
