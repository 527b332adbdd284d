// How far an interval reaches: by the normal and chi-square laws or, in a normal regression with an
// estimated standard deviation, by Student's t and the F rule.
#pragma once

#include <nestim/model/problem/problem.hpp>

namespace nestim {

class Rule {
 public:
  explicit Rule(double level);
  // For a variance that is estimated from `units` values with so many degrees of freedom.
  Rule(double level, double units, double degrees);

  // For a parameter whose estimate is the least of `units` values, under a density that is finite
  // and largest there. Its rise is exponential, where others' are half a chi-square.
  Rule at_sharp_edge(double units) const;

  // The probability beyond each end.
  double tail() const { return tail_; }
  // The standard errors to either side, and the root at which a profile interval ends.
  double critical() const { return critical_; }
  // The rise of the criterion at which it ends.
  double rise() const { return rise_; }

  // A rise in standard errors: along a linear model's profile this is a straight line.
  double root(double rise) const;
  // The derivative of half its square in the rise.
  double root_growth(double rise) const;
  // The derivative of the logarithm of that.
  double growth_rate() const { return 2 / units_; }

  // The exact interval of the estimated standard deviation.
  Interval sd_interval(double rss) const;

 private:
  double tail_, units_ = infinity, degrees_ = infinity;
  double critical_, rise_;
};

}  // namespace nestim
