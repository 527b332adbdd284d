// A fit's criterion as a plain function, and Nelder-Mead on it. Only values come from the product:
// no derivative, axis, scan or judge.
#pragma once

#include <vector>

#include <nestim/strategy/landscape.hpp>

namespace nestim::reliability {

// Coordinates: the logarithm of a positive coefficient or of a shift's gap, a location in standard
// deviations, anything else as it is.
using Place = std::vector<double>;

class SlowSurface {
 public:
  static constexpr double no_value = 1e300;

  explicit SlowSurface(Landscape& landscape);

  const Model& model() const { return model_; }
  // The free coefficients that are a shift, or the intercept of one.
  const std::vector<std::size_t>& shifts() const { return shifts_; }
  Interval& box(std::size_t coefficient) { return box_[coefficient]; }

  double coordinate(std::size_t coefficient, double theta) const;
  Place place_of(std::span<const double> theta) const;
  // The plugin's guess, with every shift at this coordinate.
  Place guess(double log_gap) const;
  double log_spread() const { return std::log(spread_); }

  double value(const Place& place);
  // Moves all free coefficients but `held` downhill.
  double minimize(Place& place, std::optional<std::size_t> held = {}, double step = 0.1);

 private:
  const nestim_parameter& declared(std::size_t coefficient) const;
  double unit(std::size_t coefficient) const;
  bool is_intercept_of_shift(std::size_t coefficient) const;
  double highest_intercept(double slope) const;

  Model& model_;
  Criterion criterion_;
  Point point_;
  double spread_;
  std::size_t argument_with_formula_ = 0;
  std::vector<std::size_t> shifts_;
  std::vector<Interval> box_;
  std::vector<double> theta_, ones_;
};

}  // namespace nestim::reliability
