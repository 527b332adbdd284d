// Most cells are decimals of a few digits. A general parser mispredicts a branch at the sign, the
// mark and the end of each, so these are read as one word, without such branches.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace nestim {

// Reads an optional minus, then at most eight digits and marks, of which at most one is a mark.
// False for any other text. The digits and the power of ten are both exact, so their quotient is
// rounded correctly (Clinger 1990).
[[gnu::always_inline]] inline bool read_short_decimal(std::string_view text, char mark,
                                                      double& value) {
  using Word = std::uint64_t;
  constexpr Word ones = 0x0101010101010101;
  if (std::endian::native != std::endian::little || text.empty()) return false;
  const bool is_negative = text[0] == '-';
  text.remove_prefix(is_negative ? 1 : 0);
  const std::size_t size = text.size();
  if (size - 1 >= sizeof(Word)) return false;

  // Overlapping loads that stay within the text.
  const auto load = [&]<class Part>(Part part, std::size_t at) {
    std::memcpy(&part, text.data() + at, sizeof part);
    return Word{part} << 8 * at;
  };
  Word word = size >= 4 ? load(std::uint32_t{}, 0) | load(std::uint32_t{}, size - 4)
                        : load(std::uint8_t{}, 0) | load(std::uint8_t{}, size / 2) |
                              load(std::uint8_t{}, size - 1);
  // Each digit becomes its value, and the last one the highest byte.
  word = (word ^ ones * '0') << 8 * (sizeof(Word) - size);

  const Word others = word ^ ones * static_cast<Word>(mark ^ '0');
  const Word marks = (others - ones) & ~others & ones * 0x80;
  const Word through_mark = marks != 0 ? marks ^ (marks - 1) : 0;
  word = (word & ~through_mark) | (word << 8 & through_mark);
  if (((word | (word + ones * (0x80 - 10))) & ones * 0x80) != 0 || (marks != 0 && size == 1))
    return false;

  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  word = (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
  static constexpr std::array<double, 9> by_place_of_mark{1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1, 1};
  const double magnitude =
      static_cast<std::int32_t>(word) / by_place_of_mark[std::countr_zero(marks) / 8];
  value = std::bit_cast<double>(std::bit_cast<Word>(magnitude) | Word{is_negative} << 63);
  return true;
}

}  // namespace nestim
