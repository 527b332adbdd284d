// Whether a label in the data is the one that a plan names.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include <nestim/support/names.hpp>

namespace nestim {

// NaN unless the whole label is a number.
double number_in(std::string_view label);

enum class Spelling {
  // Where a text picks among many labels, of which `A` and `a`, or `1` and `01`, may be two.
  exact,
  // Where there are only two, as for an event: letter case and a number's form do not count.
  any
};

// Labels are short, and a call of memcmp or of a hash would cost more than their letters. With its
// size, these two words tell a text of up to 16 bytes from any other.
struct ShortText {
  static constexpr std::size_t most_bytes = 16;

  // Loads that overlap spare a branch for each size.
  [[gnu::always_inline]] explicit ShortText(std::string_view text) {
    const std::size_t size = text.size();
    const auto load = [&]<class Part>(Part part, std::size_t at) {
      std::memcpy(&part, text.data() + at, sizeof part);
      return std::uint64_t{part};
    };
    if (size >= 4) {
      const std::size_t inset = size / 8 * 4;
      head = load(std::uint32_t{}, 0) << 32 | load(std::uint32_t{}, inset);
      tail = load(std::uint32_t{}, size - 4) << 32 | load(std::uint32_t{}, size - 4 - inset);
    } else if (size > 0) {
      head = load(std::uint8_t{}, 0) << 16 | load(std::uint8_t{}, size / 2) << 8 |
             load(std::uint8_t{}, size - 1);
    }
  }
  bool operator==(const ShortText&) const = default;

  std::uint64_t head = 0, tail = 0;
};

[[gnu::always_inline]] inline bool same_label(std::string_view a, std::string_view b,
                                              Spelling spelling) {
  if (spelling == Spelling::exact)
    return a.size() == b.size() &&
           (a.size() <= ShortText::most_bytes ? ShortText(a) == ShortText(b) : a == b);
  return equal_ignoring_case(a, b) || number_in(a) == number_in(b);
}

}  // namespace nestim
