#pragma once

#include <cstdint>
#include <span>

#include <nestim/data/numbering.hpp>
#include <nestim/data/table.hpp>

namespace nestim {

// Splits the parts that rows belong to by one more column of labels. Parts are numbered in order
// of first appearance; a row with a missing label is in none.
inline void refine(std::span<std::uint32_t> part_of, std::span<const std::uint32_t> codes) {
  Numbering number;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const bool is_missing = part_of[row] == Factor::missing || codes[row] == Factor::missing;
    part_of[row] =
        is_missing ? Factor::missing : number(std::uint64_t{part_of[row]} << 32U | codes[row]);
  }
}

}  // namespace nestim
