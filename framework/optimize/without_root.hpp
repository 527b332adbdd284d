#pragma once

#include <nestim/optimize/objective.hpp>

namespace nestim {

// A sum of squares as any other function, whose curvature is its exact Hessian.
class WithoutRoot final : public AugmentedFunction {
 public:
  explicit WithoutRoot(ObjectiveFunction& squares) : AugmentedFunction(squares, squares.size()) {
    set_pattern(squares.pattern());
  }
  bool add(const double* theta, nestim_evaluation& total) override {
    return base().add(theta, total);
  }
};

}  // namespace nestim
