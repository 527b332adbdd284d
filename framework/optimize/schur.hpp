// Minimizes the quadratic model of a function over some of its variables, v, for any value of the
// others, u. Nested levels, the Newton step, the covariance and the test for a ridge all read this
// one factorisation:
//
//   [R W z]   R'R = F_vv,  R'W = F_vu,  R'z = F_v
//
// It is a partial Cholesky factor of the Hessian, or the leading rows of a least-squares root. Of
// a block-arrow one it keeps the band, as far as the inner variables come in its order.
#pragma once

#include <span>
#include <vector>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

class SchurComplement {
 public:
  // Uses the root if `model` has one. Variables are indices into `model`.
  void run(const Quadratic& model, std::span<const std::size_t> inner,
           std::span<const std::size_t> outer);

  // The inner variables that were eliminated, and those that were held because no positive
  // curvature was left to them.
  std::span<const std::size_t> kept() const { return std::span(order_).first(kept_); }
  std::span<const std::size_t> dependent() const { return dependent_; }
  // The curvature of a kept variable that those before it do not explain.
  double pivot(std::size_t position) const {
    const double root = matrix()(position, position);
    return root * root;
  }

  // What moving the kept variables to their optimum gains, and that move.
  double gain() const { return gain_; }
  void step(double* result) const { solve_against(order_.size(), result); }
  // The derivative of their optimum in one outer variable.
  void sensitivity(std::size_t outer, double* result) const {
    solve_against(kept_ + outer, result);
  }
  // The move of the kept variables that is a column of R^-1: its curvature is 1, it is conjugate to
  // the other columns, and the variables after `position` stay.
  Vector conjugate_direction(std::size_t position) const;
  // The gradient and curvature of the function of the outer variables that remains.
  void reduce(Quadratic& result) const;
  // The inverse of R or of F_vv, by rows.
  Vector inverse_of_root() const;
  Vector inverse() const;
  // The diagonal of the latter, without the rest.
  Vector variances() const;
  // [R W z], by the positions in kept().
  ArrowView matrix() const {
    ArrowView view = shape_;
    view.data = const_cast<double*>(matrix_.data());
    return view;
  }

  // `variable`, and those of `inner` that follow it along the direction of least curvature. This
  // replaces the factorisation.
  std::vector<std::size_t> moving_with(const Quadratic& model, std::size_t variable,
                                       std::span<const std::size_t> inner);

  // With a root and its remainder, and no outer variables: the step on the exact Hessian, which
  // returns its gain, or NaN if that Hessian is not positive definite.
  double exact_step(const Quadratic& model, double* result);

 private:
  bool factor_root(const Quadratic& model, std::size_t size);
  bool factor_hessian(const Quadratic& model, const nestim_pattern& whole, std::size_t size);
  ArrowView lay_out(const nestim_pattern& pattern);
  double exact_step(const Quadratic& model, std::size_t size, double* result);
  void drop(std::size_t position);
  // In schur_blocks.cpp.
  bool factor_blocks(const Quadratic& model);
  double exact_step_on_blocks(const Quadratic& model, double* result);
  void solve_against(std::size_t column, double* result) const;
  // The same as it is stored, with z last in each row.
  MatrixView dense() const { return {matrix().data, matrix().stride}; }

  Indices order_, dependent_;
  ArrowView shape_{nullptr, {}};
  std::size_t kept_ = 0;
  bool from_root_ = false;
  double gain_ = 0;
  Vector matrix_, row_, correction_;
};

}  // namespace nestim
