// Packs of doubles with their elementary functions. Every function also takes plain doubles, so
// that one generic formula serves both.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

#include <nestim/sdk/lanes.hpp>

namespace nestim {

using std::abs, std::floor, std::sqrt, std::exp, std::log, std::expm1, std::log1p, std::pow;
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

// vector_NAME comes from glibc's libmvec if the build found it there, or else goes lane by lane.
#if defined(__AVX512DQ__)
#define NESTIM_LIBMVEC_PREFIX "_ZGVeN8"
#elif defined(__AVX2__)
#define NESTIM_LIBMVEC_PREFIX "_ZGVdN4"
#else
#define NESTIM_LIBMVEC_PREFIX "_ZGVbN2"
#endif
#define NESTIM_FROM_LIBMVEC(name)                                                      \
  [[gnu::const]] Doubles vector_##name(Doubles) noexcept __asm__(NESTIM_LIBMVEC_PREFIX \
                                                                 "v"                   \
                                                                 "_" #name);
#define NESTIM_BY_LANES(name)                                             \
  inline Doubles vector_##name(Doubles x) {                               \
    return each_lane([](double lane) { return std::name(lane); }, x).raw; \
  }
#define NESTIM_SINCE_GLIBC_2_22(from) from(exp) from(log) from(sin) from(cos)
#define NESTIM_SINCE_GLIBC_2_35(from) \
  from(expm1) from(tan) from(atan) from(tanh) from(erf) from(erfc)

// clang-format off
#if defined(NESTIM_HAVE_LIBMVEC) || defined(NESTIM_HAVE_OLD_LIBMVEC)
NESTIM_SINCE_GLIBC_2_22(NESTIM_FROM_LIBMVEC)
[[gnu::const]] Doubles vector_pow(Doubles, Doubles) noexcept
    __asm__(NESTIM_LIBMVEC_PREFIX "vv_pow");
#else
NESTIM_SINCE_GLIBC_2_22(NESTIM_BY_LANES)
inline Doubles vector_pow(Doubles x, Doubles y) {
  return each_lane([](double base, double power) { return std::pow(base, power); }, x, y).raw;
}
#endif
#ifdef NESTIM_HAVE_LIBMVEC
NESTIM_SINCE_GLIBC_2_35(NESTIM_FROM_LIBMVEC)
#else
NESTIM_SINCE_GLIBC_2_35(NESTIM_BY_LANES)
#endif
// clang-format on
#undef NESTIM_SINCE_GLIBC_2_22
#undef NESTIM_SINCE_GLIBC_2_35
#undef NESTIM_FROM_LIBMVEC
#undef NESTIM_BY_LANES
#undef NESTIM_LIBMVEC_PREFIX

NESTIM_INLINE Bits bits_of(Pack x) { return reinterpret_cast<Bits>(x.raw); }
NESTIM_INLINE Pack from_bits(Bits bits) { return Pack(reinterpret_cast<Doubles>(bits)); }

// libmvec is many times slower where a result underflows, so exp and erfc give 0 in place of
// results below about 1e-307, without asking it.
[[gnu::const, gnu::noinline]] inline Pack exp_at_extremes(Pack x) noexcept {
  const Mask vanishes = x < -708.0;
  return select(vanishes, 0.0, Pack(vector_exp(select(vanishes, 0.0, x).raw)));
}

// exp(r) - 1 for |r| <= log(2) / 2. The polynomials here and in log are Chebyshev interpolants
// with errors under 2e-17, grouped so that their terms do not wait for each other.
template <class T>
NESTIM_INLINE T small_expm1(T r) {
  const T r2 = r * r;
  const T r4 = r2 * r2;
  const T low = (0.5000000000000001 + 0.16666666666666669 * r) +
                r2 * (0.04166666666662413 + 0.008333333333330062 * r);
  const T middle = (0.0013888888917213717 + 0.00019841269863053618 * r) +
                   r2 * (2.4801521295954376e-05 + 2.7557268459997064e-06 * r);
  const T high = 2.7620088445409746e-07 + 2.510038549551032e-08 * r;
  return r + r2 * (low + r4 * (middle + r4 * high));
}

}  // namespace detail

NESTIM_INLINE Pack abs(Pack x) {
  return detail::from_bits(detail::bits_of(x) & (~std::uint64_t{0} >> 1));
}

NESTIM_INLINE Pack sqrt(Pack x) noexcept {
#if __has_builtin(__builtin_elementwise_sqrt)
  return Pack(__builtin_elementwise_sqrt(x.raw));
#elif defined(__AVX2__) && !defined(__AVX512DQ__)
  return Pack(__builtin_ia32_sqrtpd256(x.raw));
#else
  return each_lane([](double lane) { return std::sqrt(lane); }, x);
#endif
}

NESTIM_INLINE Pack floor(Pack x) {
  return each_lane([](double lane) { return std::floor(lane); }, x);
}

// exp and log are inline because a call would spill every register of the loop around it.
NESTIM_INLINE Pack exp(Pack x) {
  if (!all(abs(x) < 708.0)) [[unlikely]] {
    return detail::exp_at_extremes(x);
  }
  // x = k log(2) + r. Adding `rounder` leaves the integer k in the low bits.
  constexpr double rounder = 0x1.8p52;
  const Pack rounded = x * std::numbers::log2e + rounder;
  const Pack k = rounded - rounder;
  const Pack r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
  const Pack exp_r = 1.0 + detail::small_expm1(r);
  return detail::from_bits(detail::bits_of(exp_r) + (detail::bits_of(rounded) << 52));
}

NESTIM_INLINE Pack log(Pack x) {
  using Limits = std::numeric_limits<double>;
  if (!all(x >= Limits::min() && x <= Limits::max())) [[unlikely]] {
    return Pack(detail::vector_log(x.raw));
  }
  // x = 2^k m, with m between sqrt(1/2) and sqrt(2); log(m) = 2 atanh(s) = f - s f + O(s^3).
  const detail::Bits least = detail::bits_of(std::numbers::sqrt2 / 2);
  const detail::Bits moved = detail::bits_of(x) + (detail::bits_of(1.0) - least);
  const Pack m = detail::from_bits((moved & (~std::uint64_t{0} >> 12)) + least);
  const Pack k = detail::from_bits(moved >> 52 | detail::bits_of(0x1p52)) - (0x1p52 + 1023);
  const Pack f = m - 1.0;
  const Pack s = f / (m + 1.0);
  const Pack z = s * s;
  const Pack z2 = z * z;
  const Pack high = (0.18182889455674947 + 0.15331710618210773 * z) + z2 * 0.14616585424888623;
  const Pack series = (0.666666666666667 + 0.39999999999899444 * z) +
                      z2 * ((0.2857142862600327 + 0.22222211130259878 * z) + z2 * high);
  return (k * std::numbers::ln2 + f) - s * (f - z * series);
}

NESTIM_INLINE Pack log1p(Pack x) {
  const Pack sum = 1.0 + x;
  const Pack lost =
      (x - (sum - 1.0)) / sum;  // in rounding the sum; NaN where that is 0 or infinite
  return log(sum) + max(-1.0, lost);
}

NESTIM_INLINE Pack erfc(Pack x) {
  const Mask vanishes = x > 26.5;
  return select(vanishes, 0.0, Pack(detail::vector_erfc(select(vanishes, 0.0, x).raw)));
}

NESTIM_INLINE Pack expm1(Pack x) { return Pack(detail::vector_expm1(max(x, -40.0).raw)); }
NESTIM_INLINE Pack pow(Pack x, Pack y) { return Pack(detail::vector_pow(x.raw, y.raw)); }
NESTIM_INLINE Pack sin(Pack x) { return Pack(detail::vector_sin(x.raw)); }
NESTIM_INLINE Pack cos(Pack x) { return Pack(detail::vector_cos(x.raw)); }
NESTIM_INLINE Pack tan(Pack x) { return Pack(detail::vector_tan(x.raw)); }
NESTIM_INLINE Pack atan(Pack x) { return Pack(detail::vector_atan(x.raw)); }
NESTIM_INLINE Pack tanh(Pack x) { return Pack(detail::vector_tanh(x.raw)); }
NESTIM_INLINE Pack erf(Pack x) { return Pack(detail::vector_erf(x.raw)); }

}  // namespace nestim
