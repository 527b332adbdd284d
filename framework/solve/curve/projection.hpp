// A least-squares criterion as a function of the nonlinear coefficients alone.
#pragma once

#include <nestim/solve/curve/structure.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// The parameter that a coefficient belongs to.
inline ParameterSet parameter_of(const Model& model, std::size_t coefficient) {
  return only(model.layout().coefficients[coefficient].parameter);
}

class Projection {
 public:
  Projection(Estimation& estimation, const FormulaStructure& structure);

  // With the linear coefficients at their optimum.
  Solution solve(const Space& space, Vector theta);
  // The same value to a few digits, or infinity, from one pass over the rows. It leaves the linear
  // coefficients anywhere. The `disguised` amplitudes are fitted with them, and moved there.
  double estimate(const Space& space, Vector& theta, ParameterSet disguised = 0);

 private:
  bool move_disguised(const Space& space, Vector& theta);

  Estimation& estimation_;
  const Model& model_;
  const FormulaStructure& structure_;
  std::vector<std::size_t> linear_, fitted_;
  Indices nonlinear_;
  bool is_bounded_ = false;  // some linear coefficient
  SchurComplement schur_;
};

}  // namespace nestim
