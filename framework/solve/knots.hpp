// The knots of a model's formulas: coefficients such as the k of abs(x - k) or max(x, k), at some
// values of which a row passes from one piece of the formula to another.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/model.hpp>

namespace nestim {

class Knots {
 public:
  // The model must outlive it, and need not be bound yet.
  explicit Knots(const Model& model);

  const Indices& coefficients() const { return coefficients_; }
  // Those values, within the plan's bounds: distinct and ascending.
  std::vector<double> breakpoints(std::size_t coefficient) const;

 private:
  // The formula changes where a node that holds one parameter equals another that holds none.
  struct Switch {
    const Curve* curve;
    std::uint32_t node;
    std::optional<std::uint32_t> level;  // without it, 0
    std::size_t variable;                // of the curve
  };

  void find_switches(const Curve& curve);

  const Model& model_;
  std::vector<Switch> switches_;
  Indices coefficients_;
};

// So far from one of these breakpoints, rounding cannot put a row on its other side.
double clearance_of(std::span<const double> breakpoints);

}  // namespace nestim
