// Where the cells of a text may end. A scan that stopped at each end would mispredict a branch for
// most cells, so the ends of 64 bytes are found at once, as the bits of a word.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace nestim {

class CellEnds {
 public:
  // The text must end with a line end.
  CellEnds(char separator, std::string_view text) : separator_(separator), rest_(text) {
    mark_stretch();
  }

  // Of one character, or of each in a vector. ' ' stands for tabs too.
  static auto includes(char separator, auto c) {
    const char alternative = separator == ' ' ? '\t' : separator;
    return (c == '\n') | (c == '\r') | (c == separator) | (c == alternative);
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
  using Bytes [[gnu::vector_size(16)]] = char;
  using Stretch = std::array<char, 64>;

  static std::uint64_t bits_of(auto truths) {
#ifdef __SSE2__
    return static_cast<unsigned>(__builtin_ia32_pmovmskb128(std::bit_cast<Bytes>(truths)));
#else
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof truths; ++i) bits |= std::uint64_t{truths[i] != 0} << i;
    return bits;
#endif
  }

  [[gnu::always_inline]] std::uint64_t ends_in(const char* stretch) const {
    std::uint64_t ends = 0;
#pragma GCC unroll 4
    for (std::size_t first = 0; first < sizeof(Stretch); first += sizeof(Bytes)) {
      Bytes bytes;
      std::memcpy(&bytes, stretch + first, sizeof bytes);
      ends |= bits_of(includes(separator_, bytes)) << first;
    }
    return ends;
  }

  [[gnu::always_inline]] void mark_stretch() {
    stretch_ = rest_.data();
    if (rest_.size() >= sizeof(Stretch)) [[likely]] {
      ends_ = ends_in(stretch_);
      rest_.remove_prefix(sizeof(Stretch));
    } else {
      Stretch padded{};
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
