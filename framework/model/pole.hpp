// Where a density becomes infinite at the lower end of its support.
#pragma once

#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include <nestim/registry/distribution.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// The positive value of parameter k below which there is a pole however large the others are, or
// minus infinity. Positive doubles are in the order of their bits, so halving those finds it
// exactly.
inline double pole_threshold(const Distribution& distribution, std::size_t k) {
  std::vector<double> values;
  for (const nestim_parameter& each : distribution.parameters())
    values.push_back(std::nextafter(each.upper, each.lower));
  const auto has_pole_at = [&](std::int64_t bits) {
    values[k] = std::bit_cast<double>(bits);
    return distribution.contact(Side::lower, values.data()) == Contact::pole;
  };
  auto low = std::bit_cast<std::int64_t>(std::max(0.0, distribution.parameters()[k].lower)) + 1;
  auto high = std::bit_cast<std::int64_t>(values[k]);
  if (high <= low || !has_pole_at(low) || has_pole_at(high)) return -infinity;
  while (high - low > 1) {
    const std::int64_t middle = std::midpoint(low, high);
    (has_pole_at(middle) ? low : high) = middle;
  }
  return std::bit_cast<double>(high);
}

inline bool can_have_pole(const Distribution& distribution) {
  for (std::size_t k = 0; k < distribution.parameters().size(); ++k)
    if (pole_threshold(distribution, k) > 0) return true;
  return false;
}

}  // namespace nestim
