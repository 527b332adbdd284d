// A pack of doubles as wide as the CPU level's registers: arithmetic, choice and memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// Packs and jets are only fast once they have dissolved into registers.
#define NESTIM_INLINE [[gnu::always_inline]] inline
#define NESTIM_INLINE_LAMBDA __attribute__((always_inline))

namespace nestim {

#if defined(__AVX512DQ__)
inline constexpr std::size_t lanes = 8;
#elif defined(__AVX2__)
inline constexpr std::size_t lanes = 4;
#else
inline constexpr std::size_t lanes = 2;
#endif

namespace detail {
using Doubles [[gnu::vector_size(8 * lanes)]] = double;
using Bits [[gnu::vector_size(8 * lanes)]] = std::uint64_t;
using Truths = decltype(Doubles{} < Doubles{});
}  // namespace detail

// The result of comparing packs. Unlike those of bool, && and || evaluate both sides.
struct Mask {
  detail::Truths raw;

  NESTIM_INLINE friend Mask operator!(Mask a) { return {~a.raw}; }
  NESTIM_INLINE friend Mask operator&&(Mask a, Mask b) { return {a.raw & b.raw}; }
  NESTIM_INLINE friend Mask operator||(Mask a, Mask b) { return {a.raw | b.raw}; }
  NESTIM_INLINE friend Mask operator&&(Mask a, bool b) { return b ? a : Mask{}; }
  NESTIM_INLINE friend Mask operator||(Mask a, bool b) { return b ? !Mask{} : a; }
  NESTIM_INLINE friend Mask operator&&(bool a, Mask b) { return b && a; }
  NESTIM_INLINE friend Mask operator||(bool a, Mask b) { return b || a; }

  template <bool is_one_row = false>
  explicit operator bool() const {
    static_assert(is_one_row,
                  "this comparison is of several rows at once, so `if` and `?:` cannot branch on "
                  "it: write select(condition, yes, no)");
    return false;
  }
};

struct Pack {
  detail::Doubles raw;

  Pack() = default;
  NESTIM_INLINE Pack(double value) : raw(value - detail::Doubles{}) {}
  NESTIM_INLINE explicit Pack(detail::Doubles values) : raw(values) {}

  NESTIM_INLINE double operator[](std::size_t lane) const { return raw[lane]; }

  NESTIM_INLINE friend Pack operator-(Pack a) { return Pack(-a.raw); }
  NESTIM_INLINE friend Pack operator+(Pack a, Pack b) { return Pack(a.raw + b.raw); }
  NESTIM_INLINE friend Pack operator-(Pack a, Pack b) { return Pack(a.raw - b.raw); }
  NESTIM_INLINE friend Pack operator*(Pack a, Pack b) { return Pack(a.raw * b.raw); }
  NESTIM_INLINE friend Pack operator/(Pack a, Pack b) { return Pack(a.raw / b.raw); }
  NESTIM_INLINE Pack& operator+=(Pack b) { return *this = *this + b; }
  NESTIM_INLINE Pack& operator-=(Pack b) { return *this = *this - b; }
  NESTIM_INLINE Pack& operator*=(Pack b) { return *this = *this * b; }
  NESTIM_INLINE Pack& operator/=(Pack b) { return *this = *this / b; }

  NESTIM_INLINE friend Mask operator<(Pack a, Pack b) { return {a.raw < b.raw}; }
  NESTIM_INLINE friend Mask operator<=(Pack a, Pack b) { return {a.raw <= b.raw}; }
  NESTIM_INLINE friend Mask operator>(Pack a, Pack b) { return {a.raw > b.raw}; }
  NESTIM_INLINE friend Mask operator>=(Pack a, Pack b) { return {a.raw >= b.raw}; }
  NESTIM_INLINE friend Mask operator==(Pack a, Pack b) { return {a.raw == b.raw}; }
  NESTIM_INLINE friend Mask operator!=(Pack a, Pack b) { return {a.raw != b.raw}; }
};

// ---- Choosing ---------------------------------------------------------------------------------

NESTIM_INLINE double select(bool condition, double yes, double no) { return condition ? yes : no; }
NESTIM_INLINE Pack select(bool condition, Pack yes, Pack no) { return condition ? yes : no; }
NESTIM_INLINE Pack select(Mask condition, Pack yes, Pack no) {
  if constexpr (lanes == 2) {  // SSE2 cannot test 64-bit lanes
    using detail::Truths;
    return Pack(
        reinterpret_cast<detail::Doubles>((condition.raw & reinterpret_cast<Truths>(yes.raw)) |
                                          (~condition.raw & reinterpret_cast<Truths>(no.raw))));
  } else {
    return Pack(condition.raw ? yes.raw : no.raw);
  }
}

namespace detail {

// Bit k is set if lane k is true. These are builtins because <immintrin.h> takes longer to compile
// than most plugins. GCC thinks that they may throw, and hoists nothing out of a loop that an
// exception might leave, so whatever calls one is noexcept.
NESTIM_INLINE int true_lanes(Mask condition) noexcept {
#if defined(__AVX512DQ__)
  using Selector [[gnu::vector_size(64)]] = long long;
  return __builtin_ia32_cvtq2mask512(reinterpret_cast<Selector>(condition.raw));
#elif defined(__AVX2__)
  return __builtin_ia32_movmskpd256(reinterpret_cast<Doubles>(condition.raw));
#elif defined(__SSE2__)
  return __builtin_ia32_movmskpd(reinterpret_cast<Doubles>(condition.raw));
#else
  return static_cast<int>((condition.raw[0] & 1) | (condition.raw[1] & 2));
#endif
}

}  // namespace detail

NESTIM_INLINE bool any(bool condition) { return condition; }
NESTIM_INLINE bool all(bool condition) { return condition; }
NESTIM_INLINE bool any(Mask condition) { return detail::true_lanes(condition) != 0; }
NESTIM_INLINE bool all(Mask condition) { return detail::true_lanes(condition) == (1 << lanes) - 1; }

// As with std::min and std::max, the result is `a` if either is NaN.
NESTIM_INLINE double min(double a, double b) { return b < a ? b : a; }
NESTIM_INLINE double max(double a, double b) { return a < b ? b : a; }
NESTIM_INLINE Pack min(Pack a, Pack b) { return Pack(b.raw < a.raw ? b.raw : a.raw); }
NESTIM_INLINE Pack max(Pack a, Pack b) { return Pack(a.raw < b.raw ? b.raw : a.raw); }

// ---- Memory, which need not be aligned --------------------------------------------------------

NESTIM_INLINE Pack load(const double* values) {
  Pack pack;
  std::memcpy(&pack.raw, values, sizeof pack.raw);
  return pack;
}

// True in the first `count` lanes.
NESTIM_INLINE Mask first_lanes(std::size_t count) {
  detail::Truths index{};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < lanes; ++lane) index[lane] = static_cast<std::int64_t>(lane);
  return {index < static_cast<std::int64_t>(count)};
}

// Reads no more than `count` values, and sets the other lanes to `fill`.
NESTIM_INLINE Pack load(const double* values, std::size_t count, Pack fill) noexcept {
#if defined(__AVX2__)
  // In fours even with AVX-512: GCC 12 takes its masked load for a call with side effects, and then
  // leaves the logarithms of parameters inside the loop over rows.
  using Four [[gnu::vector_size(32)]] = double;
  using Selector [[gnu::vector_size(32)]] = long long;
  const auto four_from = [&](long long first) NESTIM_INLINE_LAMBDA {
    const Selector wanted = Selector{0, 1, 2, 3} < static_cast<long long>(count) - first;
    return __builtin_ia32_maskloadpd256(reinterpret_cast<const Four*>(values + first), wanted);
  };
#if defined(__AVX512DQ__)
  const Four low = four_from(0);
  const Four high = four_from(4);
  const Pack read(
      detail::Doubles{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]});
#else
  const Pack read(four_from(0));
#endif
  return select(first_lanes(count), read, fill);
#else
  if (count >= lanes) return load(values);
  if (count > 0) fill.raw[0] = *values;
  return fill;
#endif
}

NESTIM_INLINE void store(double* values, Pack pack) {
  std::memcpy(values, &pack.raw, sizeof pack.raw);
}

// Writes no more than `count` values.
NESTIM_INLINE void store(double* values, std::size_t count, Pack pack) {
  if (count >= lanes) return store(values, pack);
  for (std::size_t lane = 0; lane < count; ++lane) values[lane] = pack[lane];
}

NESTIM_INLINE double sum_lanes(double value) { return value; }
NESTIM_INLINE double sum_lanes(Pack pack) {
  using Pair [[gnu::vector_size(16)]] = double;
  Pair sum{pack[0], pack[1]};
#pragma GCC unroll 4
  for (std::size_t lane = 2; lane < lanes; lane += 2) sum += Pair{pack[lane], pack[lane + 1]};
  return sum[0] + sum[1];
}

}  // namespace nestim
