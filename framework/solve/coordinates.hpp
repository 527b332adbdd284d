// The coordinates in which a model's coefficients are searched.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

// How far from the values an end of the support is searched, in their standard deviations. Beyond,
// a double cannot tell the family from its limit.
inline constexpr double farthest_gap = 2000;

// The size of a large change of each coefficient, near theta.
Vector scales_at(Estimation& estimation, const Vector& theta);

// Lays coordinates about the start, and moves it into the plan's bounds. Coefficients that are not
// free are held. `scales` serves those that have no finite edge.
void lay_space(const Model& model, const Vector& scales, Start& start);
inline Start start_at(const Model& model, const Vector& theta, const Vector& scales) {
  Start start{.theta = theta};
  lay_space(model, scales, start);
  return start;
}

// Constraints are met to a share of a large change. This measures that from the point, for each
// coefficient of a curve that is mostly an offset, as the intercept of timestamps is.
void centre_offsets(Model& model, const Vector& theta, Space& space);

// A start with coordinates of its own, in a problem that is as collinear as in `other`.
Start start_anew(Estimation& estimation, const Vector& theta, const Space& other);

}  // namespace nestim
