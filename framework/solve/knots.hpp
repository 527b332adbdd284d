// The knots of a model's formulas: coefficients such as the k of abs(x - k) or max(x, k), at some
// values of which a row passes from one piece of the formula to another.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/model.hpp>

namespace nestim {

// A formula changes where two of its nodes are equal. The first holds a variable that can make them
// so.
struct Switch {
  std::size_t parameter() const { return curve->parameters[variable]; }
  bool holds(std::size_t other_parameter) const;
  // The value of the variable that puts a row on the switch; NaN if none does. `theta` gives any
  // other parameters in it, for a model of one cell.
  double breakpoint(const Model& model, std::size_t row, const double* theta = nullptr) const;

  const Curve* curve;
  std::uint32_t node;
  std::optional<std::uint32_t> level;  // without it, 0
  std::size_t variable;                // of the curve
  std::vector<std::uint64_t> sets;     // for each node up to those, a bit for each variable in it
};

class Knots {
 public:
  // The model must outlive it, and need not be bound yet.
  explicit Knots(const Model& model);

  const Indices& coefficients() const { return coefficients_; }
  // Those values, within the plan's bounds: distinct and ascending.
  std::vector<double> breakpoints(std::size_t coefficient) const;
  // The switches that hold several parameters, in a model without factors.
  const std::vector<Switch>& implicit() const { return implicit_; }

 private:
  void find_switches(const Curve& curve);
  void add_implicit(Switch found);

  const Model& model_;
  std::vector<Switch> switches_, implicit_;
  Indices coefficients_;
};

// So far from one of these breakpoints, rounding cannot put a row on its other side.
double clearance_of(std::span<const double> breakpoints);

}  // namespace nestim
