// A pack of doubles as wide as the CPU level's registers. Every function here also takes plain
// doubles, so that one generic formula serves both.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Packs and jets are only fast once they have dissolved into registers.
#define NESTIM_INLINE [[gnu::always_inline]] inline

namespace nestim {

#if defined(__AVX512DQ__)
inline constexpr std::size_t lanes = 8;
#define NESTIM_LIBMVEC_PREFIX "_ZGVeN8"
#elif defined(__AVX2__)
inline constexpr std::size_t lanes = 4;
#define NESTIM_LIBMVEC_PREFIX "_ZGVdN4"
#else
inline constexpr std::size_t lanes = 2;
#define NESTIM_LIBMVEC_PREFIX "_ZGVbN2"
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
  return Pack(condition.raw ? yes.raw : no.raw);
}

NESTIM_INLINE bool any(bool condition) { return condition; }
NESTIM_INLINE bool any(Mask condition) {
  // Builtins, because <immintrin.h> takes longer to compile than most plugins.
#if defined(__AVX2__) && !defined(__AVX512DQ__)
  return __builtin_ia32_movmskpd256(reinterpret_cast<detail::Doubles>(condition.raw)) != 0;
#else
  auto found = condition.raw[0];
#pragma GCC unroll 8
  for (std::size_t lane = 1; lane < lanes; ++lane) found |= condition.raw[lane];
  return found != 0;
#endif
}

NESTIM_INLINE bool all(bool condition) { return condition; }
NESTIM_INLINE bool all(Mask condition) { return !any(!condition); }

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
NESTIM_INLINE Pack load(const double* values, std::size_t count, Pack fill) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
  using Selector [[gnu::vector_size(32)]] = long long;
  const Mask wanted = first_lanes(count);
  const Pack read(__builtin_ia32_maskloadpd256(reinterpret_cast<const detail::Doubles*>(values),
                                               reinterpret_cast<Selector>(wanted.raw)));
  return select(wanted, read, fill);
#else
  if (count >= lanes) return load(values);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane + 1 < lanes; ++lane) {
    if (lane < count) fill.raw[lane] = values[lane];
  }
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
  double even = pack[0];
  double odd = pack[1];
#pragma GCC unroll 4
  for (std::size_t lane = 2; lane < lanes; lane += 2) {
    even += pack[lane];
    odd += pack[lane + 1];
  }
  return even + odd;
}

// ---- Elementary functions ---------------------------------------------------------------------

using std::abs, std::sqrt, std::exp, std::log, std::expm1, std::log1p, std::pow;
using std::sin, std::cos, std::tan, std::atan, std::tanh, std::erf, std::erfc;

// Applies a function of doubles to each lane of its arguments.
template <class Function, class... Packs>
NESTIM_INLINE Pack each_lane(Function function, Packs... packs) {
  Pack result{};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < lanes; ++lane) result.raw[lane] = function(packs[lane]...);
  return result;
}

namespace detail {

#ifdef NESTIM_HAVE_LIBMVEC
#define NESTIM_VECTOR_FUNCTION(name)                                                       \
  [[gnu::const]] Doubles vector_##name(Doubles) noexcept __asm__(NESTIM_LIBMVEC_PREFIX "v" \
                                                                                       "_" #name);
[[gnu::const]] Doubles vector_pow(Doubles, Doubles) noexcept
    __asm__(NESTIM_LIBMVEC_PREFIX "vv_pow");
#else
#define NESTIM_VECTOR_FUNCTION(name)                                      \
  inline Doubles vector_##name(Doubles x) {                               \
    return each_lane([](double lane) { return std::name(lane); }, x).raw; \
  }
inline Doubles vector_pow(Doubles x, Doubles y) {
  return each_lane([](double base, double power) { return std::pow(base, power); }, x, y).raw;
}
#endif

NESTIM_VECTOR_FUNCTION(exp)
NESTIM_VECTOR_FUNCTION(log)
NESTIM_VECTOR_FUNCTION(expm1)
NESTIM_VECTOR_FUNCTION(log1p)
NESTIM_VECTOR_FUNCTION(sin)
NESTIM_VECTOR_FUNCTION(cos)
NESTIM_VECTOR_FUNCTION(tan)
NESTIM_VECTOR_FUNCTION(atan)
NESTIM_VECTOR_FUNCTION(tanh)
NESTIM_VECTOR_FUNCTION(erf)
NESTIM_VECTOR_FUNCTION(erfc)
#undef NESTIM_VECTOR_FUNCTION
#undef NESTIM_LIBMVEC_PREFIX

}  // namespace detail

NESTIM_INLINE Pack abs(Pack x) {
  const auto magnitude = reinterpret_cast<detail::Bits>(x.raw) & (~std::uint64_t{0} >> 1);
  return Pack(reinterpret_cast<detail::Doubles>(magnitude));
}

NESTIM_INLINE Pack sqrt(Pack x) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
  return Pack(__builtin_ia32_sqrtpd256(x.raw));
#else
  return each_lane([](double lane) { return std::sqrt(lane); }, x);
#endif
}

// libmvec is many times slower where a result underflows, so exp and erfc give 0 in place of
// results below about 1e-307, without asking it.
NESTIM_INLINE Pack exp(Pack x) {
  const Mask vanishes = x < -708.0;
  return select(vanishes, 0.0, Pack(detail::vector_exp(select(vanishes, 0.0, x).raw)));
}

NESTIM_INLINE Pack erfc(Pack x) {
  const Mask vanishes = x > 26.5;
  return select(vanishes, 0.0, Pack(detail::vector_erfc(select(vanishes, 0.0, x).raw)));
}

NESTIM_INLINE Pack expm1(Pack x) { return Pack(detail::vector_expm1(max(x, -40.0).raw)); }
NESTIM_INLINE Pack log(Pack x) { return Pack(detail::vector_log(x.raw)); }
NESTIM_INLINE Pack log1p(Pack x) { return Pack(detail::vector_log1p(x.raw)); }
NESTIM_INLINE Pack pow(Pack x, Pack y) { return Pack(detail::vector_pow(x.raw, y.raw)); }
NESTIM_INLINE Pack sin(Pack x) { return Pack(detail::vector_sin(x.raw)); }
NESTIM_INLINE Pack cos(Pack x) { return Pack(detail::vector_cos(x.raw)); }
NESTIM_INLINE Pack tan(Pack x) { return Pack(detail::vector_tan(x.raw)); }
NESTIM_INLINE Pack atan(Pack x) { return Pack(detail::vector_atan(x.raw)); }
NESTIM_INLINE Pack tanh(Pack x) { return Pack(detail::vector_tanh(x.raw)); }
NESTIM_INLINE Pack erf(Pack x) { return Pack(detail::vector_erf(x.raw)); }

}  // namespace nestim
