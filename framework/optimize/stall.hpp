// Finishes a profile's search that Newton's method cannot, because a variable has met a corner or a
// wall, or is running off along a bent ridge. With that variable held the others converge, and its
// own profile needs only a search in one dimension, which assumes no smoothness.
#pragma once

#include <nestim/optimize/nesting.hpp>

namespace nestim {

struct HeldSearch {
  Nesting& nesting;
  std::size_t variable;  // is held at the coordinate t
  double t;
  Effort effort;
  double most_rounding;  // of a value that counts

  std::optional<ProfilePoint> from(const Space& space, const Vector& start) const;
  bool has_ended(const std::optional<ProfilePoint>& point) const {
    return point && point->has_converged() && point->rounding < most_rounding;
  }
};

// The point has converged only if what is left to gain is shown to be below `tolerance`.
std::optional<ProfilePoint> finish_stalled(const HeldSearch& search, const Space& space,
                                           const Vector& start, double tolerance);

}  // namespace nestim
