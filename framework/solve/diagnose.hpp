// Decides the status of a fit from the point itself, whatever its minimizer claimed. Where the
// derivatives leave a doubt, it traces the profile of the loosest coefficient both ways.
#pragma once

#include <nestim/solve/diagnosis.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// A point with its diagnosis.
struct Conclusion : Minimum {
  Diagnosis diagnosis;
};

inline bool is_near_overflow(double theta) {
  constexpr double root_of_range = 1e150;  // beyond which its square is no double
  return theta != 0 && (std::abs(theta) > root_of_range || std::abs(theta) < 1 / root_of_range);
}

// From the derivatives alone, which were tested: not_converged unless they leave no doubt.
void diagnose_by_derivatives(Estimation& estimation, Conclusion& result);

// Descends if that is still to do, diagnoses, and goes on from any better point that turns up.
void diagnose(Estimation& estimation, Conclusion& result);
inline Conclusion conclude(Estimation& estimation, const Minimum& minimum) {
  Conclusion result{minimum};
  diagnose(estimation, result);
  return result;
}
inline Conclusion conclude(Estimation& estimation, const Space& space, const Vector& start) {
  return conclude(estimation, {space, {{.theta = start}}});
}

// The same, for coefficients of which something is already known, and which stay as they are.
Conclusion conclude_beside(Estimation& estimation, Start start, std::vector<Finding> known);

// Whether a scale or a gap has all but vanished between two points, as it does on the way to a
// pole. Least squares has none.
bool has_collapsed(const Estimation& estimation, const Space& space, const Vector& from,
                   const Vector& to);

// Of two conclusions about one sample. A lower value does not count if its search came to no end,
// as it may be on the way to a pole.
bool is_better(const Diagnosis& one, const Diagnosis& other);

}  // namespace nestim
