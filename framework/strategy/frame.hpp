// Coordinates x along the valley of nearly collinear variables u, in which a Hessian keeps its
// digits and a trust region may be a ball. Variables without ends follow the others; the rest are
// only scaled, by powers of two, so that their box stays a box, to the last bit.
#pragma once

#include <span>
#include <vector>

#include <nestim/strategy/local.hpp>
#include <nestim/strategy/point.hpp>

namespace nestim {

class Frame {
 public:
  // About the point, where `local` has a root whose first variables are these coefficients. A unit
  // of x is the change that would raise the criterion by about `units`.
  void lay(const Local& local, std::span<const std::size_t> coefficients, const Point& point,
           double units);

  // The x at which a variable comes to an end of its axis.
  double x_of_end(std::size_t variable, double u) const { return u / at(variable, variable); }
  void locate(const Point& point, double* x) const;
  void move(const double* x, Point& point) const;

  // From derivatives in u to those in x. The Hessian is that of the root alone.
  void pull_back(double* gradient);
  void present(const Local& local, double* gradient, MatrixView hessian);

 private:
  double at(std::size_t row, std::size_t column) const {
    return basis_[row * coefficients_.size() + column];
  }

  std::span<const std::size_t> coefficients_;
  std::vector<std::size_t> order_;  // followers first
  std::size_t followers_ = 0;
  std::vector<double> basis_;  // d u / d x, by rows
  std::vector<double> u_, x_;  // where it was laid
  std::vector<double> root_, row_, pulled_;
};

}  // namespace nestim
