#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace nestim {

// Whether every magnitude is less than the limit, which no NaN's is. Magnitudes are ordered as
// their bits are, and integers do not wait for each other as a sum of doubles does.
inline bool all_below(std::span<const double> values, double limit) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  const std::uint64_t room = sign - std::bit_cast<std::uint64_t>(limit);
  std::uint64_t carries = 0;
  for (const double value : values) carries |= (std::bit_cast<std::uint64_t>(value) & ~sign) + room;
  return (carries & sign) == 0;
}

}  // namespace nestim
