// What the generalized extreme-value and Pareto distributions share.
#pragma once

#include <nestim/sdk/box_cox.hpp>
#include <nestim/sdk/distribution.hpp>

namespace nestim {

// At the upper end that a negative shape gives, the density goes as gap^(-1/shape - 1).
inline Contact upper_contact(double shape) {
  if (shape == -1) return Contact::finite;
  return shape < -1 ? Contact::pole : Contact::zero;
}

}  // namespace nestim
