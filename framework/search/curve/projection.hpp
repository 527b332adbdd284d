// A least-squares criterion as a function of the nonlinear coefficients alone.
#pragma once

#include <nestim/strategy/landscape.hpp>

namespace nestim {

class Projection {
 public:
  explicit Projection(Landscape& landscape) : landscape_(landscape) {}

  // Moves the linear coefficients to their optimum. Null where the criterion is not finite.
  const Local* evaluate();

 private:
  Landscape& landscape_;
  std::unique_ptr<Chain> chain_;
};

}  // namespace nestim
