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
  Indices loose;  // all that move while it stays level
};

// Changes within `flat` count as none.
Neighbourhood probe_neighbourhood(LocalSearch& local, const Space& space, const Optimality& at,
                                  double flat);

// The least value with one variable held where `theta` has it, as closely as it takes to compare it
// with `other`. Its rounding includes what the search cannot tell from none.
Solution least_holding(LocalSearch& local, const Space& space, const Vector& theta,
                       std::size_t variable, const Solution& other);

// By how much one is higher than the other; 0 within their rounding errors.
double rise_over(const Solution& one, const Solution& other);

}  // namespace nestim
