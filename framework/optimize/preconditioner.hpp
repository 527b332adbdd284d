// Coordinates x along the ridge of nearly collinear coordinates u, in which a Hessian keeps its
// digits and a trust region may be a ball. Variables without limits follow the others; the rest are
// only scaled, by powers of two, so that their box stays a box, to the last bit.
#pragma once

#include <span>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/space.hpp>

namespace nestim {

class Preconditioner {
 public:
  // About `u`, where the model has a root whose first variables are these. A unit of x is the
  // change that would raise the function by about `rise`.
  Preconditioner(const Quadratic& model, const Space& space, std::span<const std::size_t> variables,
                 const double* u, double rise);

  // The x of that point.
  const std::vector<double>& centre() const { return x_; }
  double x_of_limit(std::size_t variable, double u) const { return u / at(variable, variable); }
  double u_at(std::size_t variable, const double* x) const;

  // The derivatives in x. The Hessian is that of the root alone.
  void present(const Quadratic& model, double* gradient, MatrixView hessian) const;

 private:
  double at(std::size_t row, std::size_t column) const { return basis_[row * x_.size() + column]; }
  void pull_back(const double* in_u, double* in_x) const;

  std::vector<double> basis_;  // d u / d x, by rows
  std::vector<double> u_, x_;
  std::vector<bool> follows_;
};

}  // namespace nestim
