// A least-squares criterion as a function of the nonlinear coefficients alone.
#pragma once

#include <nestim/search/curve/anatomy.hpp>
#include <nestim/strategy/landscape.hpp>

namespace nestim {

class Projection {
 public:
  Projection(Landscape& landscape, const CurveAnatomy& anatomy);

  // Moves the linear coefficients to their optimum. Null where the criterion is not finite.
  const Local* evaluate();
  // The same value to a few digits, or infinity, from one pass over the rows. It leaves the linear
  // coefficients anywhere. The `disguised` amplitudes are fitted with them, and moved there.
  double estimate(ParameterSet disguised = 0);

 private:
  void clear_linear();
  bool move_disguised();
  ParameterSet parameter_of(std::size_t coefficient) const;

  Landscape& landscape_;
  const CurveAnatomy& anatomy_;
  std::vector<std::size_t> linear_, nonlinear_, fitted_;
  std::vector<double> step_;
  bool is_bounded_ = false;  // some linear coefficient
  std::unique_ptr<Chain> chain_;
  Elimination elimination_;
};

}  // namespace nestim
