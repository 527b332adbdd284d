// How far an interval reaches: by the normal and chi-square laws or, in a normal regression with an
// estimated standard deviation, by Student's t and the F rule.
#pragma once

#include <nestim/optimize/crossing.hpp>

namespace nestim {

class Cutoff {
 public:
  explicit Cutoff(double confidence);
  // For a variance that is estimated from `units` values with so many degrees of freedom.
  Cutoff(double confidence, double units, double degrees);

  // The probability beyond each end.
  double tail() const { return tail_; }
  // The standard errors to either side.
  double critical() const { return critical_; }
  // The rise of the criterion at which a profile interval ends.
  double rise() const { return rise_; }
  Contour above(double optimum) const { return {optimum, rise_, units_}; }
  // For a parameter whose estimate is the least of `units` values, under a density that is finite
  // and largest there. Its error is exponential, and so is its rise, where others' are half a
  // chi-square. A quantity that depends on it may add a normal error, `normal_share` times as
  // large.
  Contour above_sharp_edge(double optimum, double units, double normal_share = 0) const;

  // The exact interval of the estimated standard deviation.
  Interval sd_interval(double rss) const;

 private:
  double tail_, units_ = infinity;
  double critical_, rise_;
  Interval chi_square_;  // its quantiles, with those degrees of freedom
};

}  // namespace nestim
