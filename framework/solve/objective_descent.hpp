// The way down an objective without data. Its values come in any units, so the unit in which they
// are judged follows the point: it is what makes a negligible gain one that moves no variable in
// its fifth digit, or the objective in its twelfth.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

// To a gain of `tolerance`. A sum of squares goes over to Newton's method once it falls slowly.
Solution minimize_within(LocalSearch& local, const Space& space, const Vector& start,
                         double tolerance, bool is_to_be_tested = false);

// Descends, and leaves the criterion in the unit of the result. That is certified only if Newton's
// method converges on it quadratically. A first descent begins in the unit of a large change.
Optimality descend_objective(Estimation& estimation, const Space& space, const Vector& start,
                             bool is_first);

// Newton's step in one variable, in large changes.
double relative_step(const Space& space, const Optimality& at, std::size_t variable);

// Whether they differ by less than the last digits of a large change.
bool is_same_point(const Space& space, const Vector& one, const Vector& other);

// It leaves room, within a double, for what is divided by it.
inline bool is_sound_unit(double unit) { return unit > 1e-280 && unit < 1e280; }

}  // namespace nestim
