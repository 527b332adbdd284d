// Half the Hessian of the squared distance in the offsets: H = I + r B + g g', where g and B are
// the slope and bend of the residual r. The last term is kept apart where it can be, since on a
// steep curve it would swamp the others.
#pragma once

#include <nestim/sdk/dense.hpp>

#include "probe.hpp"

namespace nestim::odr {

template <std::size_t extent>
class Curvature {
 public:
  explicit Curvature(std::size_t axes)
      : slope_(zeros_by_axis<extent>(axes)),
        along_(zeros_by_axis<extent>(axes)),
        root_(zeros_by_axis<extent>(axes * axes)) {}

  // False if H is not positive definite. With a residual of 0 it always is.
  bool factor(const Probe<extent>& probe, std::size_t lane, double residual) {
    for (std::size_t a = 0; a < axes(); ++a) slope_[a] = probe.slope(lane, a);
    for (apart_ = 1; apart_ >= 0; --apart_) {
      for (std::size_t a = 0; a < axes(); ++a)
        for (std::size_t b = a; b < axes(); ++b)
          root()(a, b) = (a == b ? 1 : 0) +
                         (residual == 0 ? 0 : residual * probe.bend(lane, a, b)) +
                         (1 - apart_) * slope_[a] * slope_[b];
      if (!decompose()) continue;
      for (std::size_t a = 0; a < axes(); ++a) along_[a] = slope_[a];
      divide(along_.data());
      share_ = 1 / (1 + apart_ * rise(along_.data()));
      return true;
    }
    return false;
  }

  // Sets v = -H^-1 (height g + v), and returns height + g'v without the cancellation.
  double solve(double height, double* v) {
    divide(v);
    const double share = (height - apart_ * rise(v)) * share_;
    for (std::size_t a = 0; a < axes(); ++a) v[a] = -(v[a] + share * along_[a]);
    return apart_ == 1 ? share : height + rise(v);
  }

  // Sets the Newton step from where a lane stands, and returns the residual after it.
  double step(const Probe<extent>& probe, std::size_t lane, double* result) {
    for (std::size_t a = 0; a < axes(); ++a) result[a] = probe.offset(lane, a);
    return solve(probe.residual(lane), result);
  }

 private:
  std::size_t axes() const { return slope_.size(); }
  double rise(const double* move) const { return dot(slope_.data(), move, axes()); }
  MatrixView root() { return {root_.data(), axes()}; }

  // A single number needs no root, and is inverted instead.
  bool decompose() {
    if constexpr (extent == 1) return (root_[0] = 1 / root_[0]) > 0 && root_[0] < infinity;
    return cholesky(root(), axes(), axes());
  }
  void divide(double* v) {
    if constexpr (extent == 1) {
      *v *= root_[0];
    } else {
      solve_upper_transposed(root(), axes(), v);
      solve_upper(root(), axes(), v);
    }
  }

  ByAxis<extent> slope_, along_, root_;
  double apart_ = 1, share_ = 1;
};

}  // namespace nestim::odr
