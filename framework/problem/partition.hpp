#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

#include <nestim/data/table.hpp>

namespace nestim {

// Splits the parts that rows belong to by one more column of labels. Parts are numbered in order
// of first appearance; a row with a missing label is in none.
inline void refine(std::span<std::uint32_t> part_of, std::span<const std::uint32_t> codes) {
  struct Lookup {
    std::uint64_t key = ~std::uint64_t{0};
    std::uint32_t part = 0;
  };
  std::unordered_map<std::uint64_t, std::uint32_t> parts;
  std::array<Lookup, 64> recent;  // spares most rows the map
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (part_of[row] == Factor::missing || codes[row] == Factor::missing) {
      part_of[row] = Factor::missing;
      continue;
    }
    const std::uint64_t key = std::uint64_t{part_of[row]} << 32U | codes[row];
    Lookup& lookup = recent[(7 * part_of[row] + codes[row]) % recent.size()];
    if (lookup.key != key)
      lookup = {key,
                parts.try_emplace(key, static_cast<std::uint32_t>(parts.size())).first->second};
    part_of[row] = lookup.part;
  }
}

}  // namespace nestim
