// What a run must reach to be solved. Values are in the units that users see.
#pragma once

#include <nestim/study/compare/attempt.hpp>

namespace nestim {

// A value that counts, and how near to it is near enough.
struct Goal {
  double value = 0, tolerance = 0;
};

class Standard {
 public:
  // `reference` is the default search's run, and `best` the lowest certified optimum, or null.
  Standard(const RunSpec& spec, const Attempt& reference, const Attempt* best);

  bool exists() const { return !goals_.empty(); }
  // Whether the value alone decides. Otherwise the judge must certify the point too.
  bool goes_by_value() const { return goes_by_value_; }
  // Whether lower values may lie in a pole, so that they prove nothing.
  bool may_have_poles() const { return may_have_poles_; }
  bool is_exact_fit() const { return is_exact_fit_; }

  // Null if it is not solved.
  const Goal* reached_by(const Attempt& attempt) const;
  // That, or else the next below where it ended, or else the lowest. There must be one.
  const Goal& goal_of(const Attempt& attempt) const;
  // Whether it ended clearly below every optimum that the plan states.
  bool is_undercut_by(const Attempt& attempt) const;

 private:
  double slack_of(const Goal& goal, const Attempt& attempt) const;

  std::vector<Goal> goals_;  // ascending
  bool is_stated_, goes_by_value_ = true, may_have_poles_, is_exact_fit_ = false;
};

}  // namespace nestim
