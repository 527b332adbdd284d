// What the generalized extreme-value and Pareto distributions share.
#pragma once

#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {

// log(1 + shape z) / shape, which tends to z as the shape goes to 0.
auto reduced_variate(auto z, auto shape) {
  constexpr double series_reach = 0.01;  // within which the terms left out are below rounding
  static constexpr std::array terms{1.0,      -1.0 / 2, 1.0 / 3,  -1.0 / 4, 1.0 / 5,
                                    -1.0 / 6, 1.0 / 7,  -1.0 / 8, 1.0 / 9,  -1.0 / 10};
  const auto u = shape * z;
  return z * select(abs(u) < series_reach, detail::polynomial(u, terms), log1p(u) / u);
}

// At the upper end that a negative shape gives, the density goes as gap^(-1/shape - 1).
inline Contact upper_contact(double shape) {
  if (shape == -1) return Contact::finite;
  return shape < -1 ? Contact::pole : Contact::zero;
}

}  // namespace nestim
