// A least-squares criterion as a function of the nonlinear coefficients alone.
#pragma once

#include <nestim/strategy/landscape.hpp>

namespace nestim {

class Projection {
 public:
  explicit Projection(Landscape& landscape);

  // Moves the linear coefficients to their optimum. Null where the criterion is not finite.
  const Local* evaluate();
  // The same value to a few digits, or infinity, from one pass over the rows. It leaves the linear
  // coefficients anywhere.
  double estimate();

 private:
  void clear_linear();

  Landscape& landscape_;
  std::vector<std::size_t> linear_, nonlinear_;
  bool is_bounded_ = false;  // some linear coefficient
  std::unique_ptr<Chain> chain_;
  Elimination elimination_;
};

}  // namespace nestim
