// What the families of counts share. Their masses are written as in Loader (2000), "Fast and
// accurate computation of binomial probabilities", so that no large terms cancel at large counts.
#pragma once

#include <array>
#include <cstddef>

#include <nestim/sdk/distribution.hpp>

namespace nestim {

// Below this mean a cdf is taken as 1, since the derivatives of its complement overflow.
inline constexpr double least_mean = 1e-150;

// The logarithm of a Poisson's mass at its mean, where that is the count x: x log x - x - log x!.
// Small counts, which are most, find it in a table.
class PoissonPeak {
 public:
  NESTIM_INLINE static Pack at(Pack x) {
    const auto listed = [](double count) { return table[static_cast<int>(count)]; };
    const Pack small = each_lane(listed, min(Pack(last), max(0.0, x)));
    if (all(x <= last)) [[likely]]
      return small;
    return select(x <= last, small, by_stirling(max(x, last)));
  }

 private:
  static constexpr int last = 255;

  template <class T>
  [[gnu::noinline]] static T by_stirling(T x) {
    return -0.5 * log(x) - log_sqrt_two_pi - stirling_remainder(x);
  }

  static inline const std::array<double, last + 1> table = []() noexcept {
    std::array<double, last + 1> values{};
    for (int x = 1; x <= last; ++x) values[x] = by_stirling<double>(x);
    return values;
  }();
};

// The logarithm of a Poisson's mass, at a mean of 0 too.
NESTIM_INLINE auto log_poisson(const auto& x, const auto& mean) {
  const auto ratio = select(x > 0.0, mean / x, 1.0);
  return PoissonPeak::at(value_of(x)) + select(x > 0.0, x * log_less_tangent(ratio), -mean);
}

// Cornish and Fisher's expansion, to the third cumulant.
auto rough_count(auto p, auto mean, auto variance, auto third_over_second) {
  const auto z = ndtri(p);
  return mean + sqrt(variance) * z + third_over_second * (square(z) - 1) / 6 + 0.5;
}

}  // namespace nestim
