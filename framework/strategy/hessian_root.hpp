// A root for any criterion, as least squares has one by nature. Where coefficients are nearly
// collinear, as an intercept is with the slope of a timestamp, the curvature along their valley is
// lost in the rounding of the Hessian. It is then measured again from the gradient, along the
// valley, and kept in a factor, whose condition is not squared.
#pragma once

#include <functional>
#include <vector>

#include <nestim/strategy/local.hpp>
#include <nestim/strategy/point.hpp>

namespace nestim {

class HessianRoot {
 public:
  // Writes the criterion's gradient at some theta, or gives false.
  using Gradient = std::function<bool(const double* theta, std::vector<double>& gradient)>;

  HessianRoot(const Model& model, Gradient gradient_at);

  // Turns the Hessian at the point into a root and a remainder. Negative curvature appears in the
  // root as positive, and the remainder takes it back.
  void factor(const Point& point, Local& local);
  // The criterion's error from terms that cancel inside its curves, at the last point factored.
  double rounding() const { return rounding_; }

 private:
  void eliminate(Local& local, std::size_t i) const;
  void measure_row(const Point& point, MatrixView root, std::size_t row, double noise);
  bool bend_along_valley(const Point& point, double step);

  const Model& model_;
  Gradient gradient_at_;
  double rounding_ = 0;
  std::vector<double> from_axes_, diagonal_, valley_, theta_, bend_, behind_;
};

}  // namespace nestim
