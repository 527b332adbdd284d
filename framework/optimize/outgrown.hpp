// A variable of either sign that has run far beyond its scale. It keeps pace with logarithms along
// a valley that is straight only in its own logarithm, and so a profile treats it as one.
#pragma once

#include <nestim/optimize/nesting.hpp>

namespace nestim {

inline bool has_outgrown_scale(const Nesting& nesting, const Space& space, std::size_t i,
                               double theta) {
  constexpr double many_scales = 100;
  const Transform& transform = space[i];
  const auto is_endless = [](const Transform::Limit& limit) {
    return !limit.is_bound && std::isinf(limit.margin);
  };
  return !transform.is_logarithmic && std::abs(theta) > many_scales * transform.scale &&
         !transform.is_held && is_endless(transform.lower) && is_endless(transform.upper) &&
         !space.is_collinear && !nesting.is_least_squares() && !nesting.objective().is_linear(i);
}

}  // namespace nestim
