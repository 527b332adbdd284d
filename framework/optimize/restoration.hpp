// The constraints that a minimizer is given, and the short way back onto them.
#pragma once

#include <span>
#include <vector>

#include <nestim/abi/nestim.h>

namespace nestim {

// The linear model of a problem's constraints at one point.
class ConstraintModel {
 public:
  explicit ConstraintModel(const nestim_objective& problem);

  nestim_status evaluate(const double* x, bool with_slopes);

  std::size_t count() const { return values_.size(); }
  bool is_equality(std::size_t j) const { return j < problem_.equality_count; }
  double value(std::size_t j) const { return values_[j]; }
  // By how much it is missed.
  double excess(std::size_t j) const;
  // These need the slopes. The size is what a large change of all the variables does to one.
  const double* row(std::size_t j) const { return &jacobian_[j * problem_.dimension]; }
  double size(std::size_t j) const { return sizes_[j]; }
  bool are_met() const;

 private:
  const nestim_objective& problem_;
  std::vector<double> values_, jacobian_, sizes_;
};

// Moves `x` onto the constraints by the shortest Gauss-Newton steps, without evaluating the
// function. If it can, it keeps to the bounds that `x` is on, and ends on each inequality that has
// a multiplier. False, with `x` as it was, if the steps do not get there.
bool restore_feasibility(const nestim_objective& problem, std::span<const double> multipliers,
                         double* x);

}  // namespace nestim
