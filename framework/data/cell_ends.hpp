// Where the cells of a text may end. A scan that stopped at each end would mispredict a branch for
// most cells, so the ends of 64 bytes are found at once, as the bits of a word.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace nestim {

inline constexpr std::size_t stretch_bytes = 64;

// A bit for each byte of a stretch that passes a test, which takes a vector of signed characters.
[[gnu::always_inline]] inline std::uint64_t marks_in(const char* stretch, auto test) {
  using Bytes [[gnu::vector_size(16)]] = signed char;
  std::uint64_t marks = 0;
#pragma GCC unroll 4
  for (std::size_t first = 0; first < stretch_bytes; first += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, stretch + first, sizeof bytes);
    const auto truths = test(bytes);
#ifdef __SSE2__
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(truths))) << first;
#else
    for (std::size_t i = 0; i < sizeof bytes; ++i)
      marks |= std::uint64_t{truths[i] != 0} << (first + i);
#endif
  }
  return marks;
}

class CellEnds {
 public:
  // The text must end with a line end.
  CellEnds(char separator, std::string_view text) : separator_(separator), rest_(text) {
    mark_stretch();
  }

  // Of one character, or of each in a vector. ' ' stands for tabs too.
  static auto includes(char separator, auto c) {
    const auto own = static_cast<signed char>(separator);
    const auto alternative = static_cast<signed char>(separator == ' ' ? '\t' : separator);
    return (c == '\n') | (c == '\r') | (c == own) | (c == alternative);
  }

  // Takes the first end at or after `at`, which must be past the last one taken.
  [[gnu::always_inline]] const char* take_from(const char* at) {
    for (;;) {
      while (ends_ == 0) mark_stretch();
      const char* const end = stretch_ + std::countr_zero(ends_);
      ends_ &= ends_ - 1;
      if (end >= at) return end;
    }
  }

 private:
  [[gnu::always_inline]] std::uint64_t ends_in(const char* stretch) const {
    return marks_in(stretch, [&](auto c) { return includes(separator_, c); });
  }

  [[gnu::always_inline]] void mark_stretch() {
    stretch_ = rest_.data();
    if (rest_.size() >= stretch_bytes) [[likely]] {
      ends_ = ends_in(stretch_);
      rest_.remove_prefix(stretch_bytes);
    } else {
      std::array<char, stretch_bytes> padded{};
      std::ranges::copy(rest_, padded.begin());
      ends_ = ends_in(padded.data());
    }
  }

  char separator_;
  std::string_view rest_;
  const char* stretch_ = nullptr;
  std::uint64_t ends_ = 0;  // those of the stretch that have not been taken
};

}  // namespace nestim
