#pragma once

#include <cmath>

namespace nestim {

// A value with its derivatives along two directions, and the mixed one.
struct HyperDual {
  double value = 0, first = 0, second = 0, mixed = 0;

  HyperDual operator+(const HyperDual& b) const {
    return {value + b.value, first + b.first, second + b.second, mixed + b.mixed};
  }
  HyperDual operator-(const HyperDual& b) const {
    return {value - b.value, first - b.first, second - b.second, mixed - b.mixed};
  }
  HyperDual operator*(const HyperDual& b) const {
    return {value * b.value, first * b.value + value * b.first, second * b.value + value * b.second,
            mixed * b.value + first * b.second + second * b.first + value * b.mixed};
  }
  HyperDual power(double exponent) const {
    const double result = std::pow(value, exponent);
    const double slope = exponent * result / value;
    return {result, slope * first, slope * second,
            slope * (mixed + (exponent - 1) * first * second / value)};
  }
};

}  // namespace nestim
