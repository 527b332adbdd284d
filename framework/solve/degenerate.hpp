// A point at which the curvature vanishes, or the slope jumps, may still be a strict minimum. Only
// values can show that: the profile of each doubtful variable must rise on both sides.
#pragma once

#include <nestim/optimize/local_search.hpp>

namespace nestim {

struct Neighbourhood {
  enum class Kind { minimum, level, lower, unknown };

  Kind kind = Kind::minimum;
  std::size_t variable = 0;  // along which it is level
  Solution lower;
};

// Changes within `flat` count as none.
Neighbourhood probe_neighbourhood(LocalSearch& local, const Space& space, const Optimality& at,
                                  double flat);

}  // namespace nestim
