// The values that searches take and give.
#pragma once

#include <cmath>
#include <cstddef>

#include <nestim/sdk/plugin.hpp>
#include <nestim/support/small_vector.hpp>

namespace nestim {

// Up to eight variables, which most problems do not pass, these are copied without allocating.
using Vector = SmallVector<double, 8>;
using Indices = SmallVector<std::size_t, 8>;

// A change of the objective below this counts as none. Objectives are scaled so that a change of
// 1 matters, as it does in a log-likelihood.
inline constexpr double negligible_gain = 1e-6;

struct Interval {
  double lower = -infinity, upper = infinity;

  bool is_everything() const { return lower == -infinity && upper == infinity; }
};

// Where a search ended.
struct Solution {
  enum class Stop { converged, stalled, out_of_budget };

  Vector theta;
  double value = infinity;  // where the search met no finite value
  double rounding = 0;      // differences of `value` below this are noise
  Stop stop = Stop::stalled;
  const char* reason = "";     // the minimizer's own words for it
  const char* minimizer = "";  // the name of the last that ran

  bool exists() const { return std::isfinite(value); }
  bool has_converged() const { return stop == Stop::converged; }
};

// A minimum over all variables but one, which is held at the coordinate t.
struct ProfilePoint : Solution {
  ProfilePoint() {}  // NOLINT(modernize-use-equals-default): as for SmallVector

  double t = 0;
  double slope = 0, curvature = 0;  // of the value, in t
  bool is_curvature_exact = false;  // and not Gauss-Newton's
  Vector tangent;                   // the derivative of each coordinate in t
  // What another variable at a range limit, or past a logarithm's usual reach, may still gain.
  // Unless it is slight, the value is only an upper bound of the profile.
  double pressure = 0;
  double gain = 0;  // the part of the value that is predicted, and not evaluated
};

}  // namespace nestim
