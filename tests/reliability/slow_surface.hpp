// A case's criterion in coordinates that are free of units, and Nelder-Mead on it.
#pragma once

#include <cmath>

#include "slow_criterion.hpp"

namespace nestim::reliability {

// Coordinates: the logarithm of a positive coefficient or of a shift's gap, a location in standard
// deviations, anything else as it is.
using Place = std::vector<double>;

class SlowSurface {
 public:
  static constexpr double no_value = 1e300;

  // The model must outlive it.
  explicit SlowSurface(const SlowModel& model);

  const SlowModel& model() const { return model_; }
  const std::vector<std::size_t>& free() const { return free_; }
  // The free coefficients that are a shift, or the intercept of one.
  const std::vector<std::size_t>& shifts() const { return shifts_; }
  Range& box(std::size_t coefficient) { return box_[coefficient]; }

  // Both take values as a fit reports them. A place stops just short of a domain's edge.
  double coordinate(std::size_t coefficient, double estimate) const;
  Place place_of(std::span<const double> estimates) const;
  // The family's guess, with every shift at this coordinate.
  Place guess(double log_gap) const;
  double log_spread() const { return std::log(spread_); }

  double value(const Place& place);
  // Moves all free coefficients but `held` downhill.
  double minimize(Place& place, std::optional<std::size_t> held = {}, double step = 0.1);

 private:
  enum class Axis { linear, logarithm, gap, gap_of_formula };

  double coordinate_of_theta(std::size_t coefficient, double theta) const;
  double unit(std::size_t coefficient) const;
  double highest_intercept(double slope) const;

  const SlowModel& model_;
  SlowCriterion criterion_;
  double spread_;
  std::vector<Axis> axes_;
  std::vector<std::size_t> free_, shifts_;
  std::vector<Range> box_;
  std::vector<double> theta_;
};

}  // namespace nestim::reliability
