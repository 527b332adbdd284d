#pragma once

#include <nestim/optimize/optimality.hpp>

namespace nestim {

// The point so many Newton steps past one that has been tested, within the limits.
inline Vector after_step(const Space& space, const Optimality& at, double steps = 1) {
  Vector theta = at.theta;
  for (std::size_t i = 0; i < theta.size(); ++i)
    if (at.step[i] != 0)
      theta[i] = space[i].nearest_at(space[i].u_at(theta[i]) + steps * at.step[i]);
  return theta;
}

}  // namespace nestim
