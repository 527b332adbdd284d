// Finds one end of a profile interval: Halley's or Newton's method on the root of the criterion's
// rise, which is nearly straight, with exact derivatives, and bisection where that misleads.
#pragma once

#include <nestim/inference/rule.hpp>

namespace nestim {

// One point of a profile.
struct Station {
  double position = 0;
  double rise = not_a_number;       // above the optimum; NaN where the profile has no value
  double slope = 0;                 // of the rise
  double curvature = not_a_number;  // if it is known exactly
  bool is_pole = false;             // why it has no value
};

// A criterion at its best for each value of one held quantity.
class Profile {
 public:
  virtual ~Profile() = default;

  // Starts its search from the last station visited.
  virtual Station visit(double position) = 0;
  // Remembers the last station, or returns to the one remembered.
  virtual void keep() = 0;
  virtual void go_back() = 0;
};

struct Course {
  double direction;
  double limit;  // the last position that may be visited
  double first_step, longest_step = infinity;
};

struct Crossing {
  enum class Kind {
    found,
    open,   // the criterion never rises far enough
    pole,   // nor here, where the search inside falls into a pole first
    broken  // the profile cannot be followed
  };

  Kind kind;
  double position;  // of the crossing, or else of the farthest station inside the interval
};

// The profile must stand at `start`, inside the interval. If a crossing is found it is left at a
// station next to it, and otherwise at the farthest one inside.
Crossing find_crossing(Profile& profile, const Station& start, const Course& course,
                       const Rule& rule);

}  // namespace nestim
