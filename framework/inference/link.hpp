// The scale on which an estimate is most nearly normal: the one that sends the finite edges of its
// range to infinity.
#pragma once

#include <cmath>

#include <nestim/model/problem/problem.hpp>

namespace nestim {

struct Link {
  Interval range;

  double operator()(double x) const {
    if (range.is_everything()) return x;
    return (has_lower() ? std::log(x - range.lower) : 0) -
           (has_upper() ? std::log(range.upper - x) : 0);
  }
  double slope(double x) const {
    return range.is_everything() ? 1 : 1 / (x - range.lower) + 1 / (range.upper - x);
  }
  double inverse(double y) const {
    if (range.is_everything()) return y;
    if (!has_upper()) return range.lower + std::exp(y);
    if (!has_lower()) return range.upper - std::exp(-y);
    return range.lower + (range.upper - range.lower) / (1 + std::exp(-y));
  }

  // The Wald interval that reaches `margin` to either side, to first order.
  Interval about(double x, double margin) const {
    const double centre = (*this)(x);
    return {inverse(centre - margin * slope(x)), inverse(centre + margin * slope(x))};
  }

 private:
  bool has_lower() const { return std::isfinite(range.lower); }
  bool has_upper() const { return std::isfinite(range.upper); }
};

}  // namespace nestim
