// A function whose Hessian is dear, near a minimum at which that is known. Its value and gradient
// are its own. Its Hessian is the minimum's, after one BFGS update along the way from there.
#pragma once

#include <nestim/optimize/objective.hpp>

namespace nestim {

class SecantFunction final : public AugmentedFunction {
 public:
  // `there` is the function's model at the minimum, with the Hessian.
  SecantFunction(ObjectiveFunction& function, Vector minimum, Quadratic there)
      : AugmentedFunction(function, function.size()),
        minimum_(std::move(minimum)),
        there_(std::move(there)) {}

  bool add(const double* theta, nestim_evaluation& total) override;

 private:
  Vector minimum_;
  Quadratic there_;
};

}  // namespace nestim
