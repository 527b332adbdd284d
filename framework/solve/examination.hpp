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

// From profiles too. Gives any lower point that those have met.
std::optional<Solution> diagnose_point(Estimation& estimation, Conclusion& result);

}  // namespace nestim
