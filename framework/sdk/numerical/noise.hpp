// The standard deviation of a function's rounding error, from moves so short that third differences
// hold nothing else. Moré and Wild (2011), "Estimating computational noise".
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace nestim::detail {

// rise(t) is the change of the function over t moves. They are uneven: over equal moves, the error
// of one coarse rounding often grows in a line, which no difference shows.
double noise_of(const auto& rise) {
  constexpr std::size_t width = 4;
  constexpr std::array primes{2, 5, 11, 19, 29, 41, 53, 67, 83, 103};
  std::array<double, primes.size() + 1> places{};
  std::array<double, primes.size() + 1> rises{};
  for (std::size_t n = 1; n < places.size(); ++n) {
    places[n] = std::sqrt(primes[n - 1]);
    rises[n] = rise(places[n]);
  }
  constexpr std::size_t windows = places.size() - width + 1;
  double length = 0;
  for (std::size_t first = 0; first < windows; ++first) {
    double divided_difference = 0;
    double variance = 0;
    for (std::size_t i = first; i < first + width; ++i) {
      double weight = 1;
      for (std::size_t j = first; j < first + width; ++j)
        if (j != i) weight /= places[i] - places[j];
      divided_difference += weight * rises[i];
      variance += weight * weight;
    }
    length = std::hypot(length, divided_difference / std::sqrt(variance * windows));
  }
  return length;
}

}  // namespace nestim::detail
