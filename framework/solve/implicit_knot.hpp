// Where a switch holds several parameters, as that of min(a + b*x, c) does, its breakpoints in one
// of them move with the others. This is the criterion with that coefficient replaced by its rank
// among those breakpoints, which makes it a knot like any other: they are then at 0, 1, 2 and so
// on.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

class ImplicitKnot final : public AugmentedFunction {
 public:
  // The rows are ranked at `theta`. The model must have one cell.
  ImplicitKnot(Estimation& estimation, const Switch& its_switch, const Space& space,
               const Vector& theta);

  bool add(const double* ranked, nestim_evaluation& total) override;
  std::span<const double> breakpoints(std::size_t i) const override {
    return i == knot_ ? ranks_ : base().breakpoints(i);
  }

  std::size_t knot() const { return knot_; }
  // False if the coefficient is held, or too few rows can pass the switch.
  bool exists() const { return rows_.size() > 1; }
  // The point at which it was made, with the rank in place of the coefficient; and the way back.
  const Start& start() const { return start_; }
  Vector unranked(Vector ranked) const;

 private:
  std::size_t gap_at(double rank) const;
  double coefficient_at(const Vector& ranked, std::size_t gap) const;

  const Model& model_;
  const Switch& switch_;
  std::size_t knot_;
  Indices inputs_;  // the switch's coefficients
  std::vector<std::size_t> rows_;
  std::vector<double> ranks_;
  Start start_;
  Quadratic plain_;
};

}  // namespace nestim
