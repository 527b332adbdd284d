// Newton's method for the foot of a point on the curve, in all predictors at once.
#pragma once

#include <numeric>

#include <nestim/sdk/dense.hpp>

#include "probe.hpp"

namespace nestim::odr {

// Half the Hessian of the squared distance in the offsets: H = I + r B + g g', where g and B are
// the slope and bend of the residual r. The last term is kept apart where it can be, since on a
// steep curve it would swamp the others.
class Curvature {
 public:
  void resize(std::size_t axes) {
    slope_.resize(axes);
    along_.resize(axes);
    root_.resize(axes * axes);
  }

  // False if H is not positive definite. With a residual of 0 it always is.
  bool factor(const Probe& probe, std::size_t lane, double residual) {
    const std::size_t axes = slope_.size();
    for (std::size_t a = 0; a < axes; ++a) slope_[a] = probe.slope(lane, a);
    for (const double apart : {1, 0}) {
      for (std::size_t a = 0; a < axes; ++a)
        for (std::size_t b = a; b < axes; ++b)
          root()(a, b) = (a == b ? 1 : 0) +
                         (residual == 0 ? 0 : residual * probe.bend(lane, a, b)) +
                         (1 - apart) * slope_[a] * slope_[b];
      if (!cholesky(root(), axes, axes)) continue;
      apart_ = apart;
      std::ranges::copy(slope_, along_.begin());
      divide(along_.data());
      return true;
    }
    return false;
  }

  // Sets v = -H^-1 (height g + v), and returns height + g'v without the cancellation.
  double solve(double height, double* v) {
    divide(v);
    const double share = (height - apart_ * rise(v)) / (1 + apart_ * rise(along_.data()));
    for (std::size_t a = 0; a < slope_.size(); ++a) v[a] = -(v[a] + share * along_[a]);
    return apart_ == 1 ? share : height + rise(v);
  }

  // Sets the Newton step from where a lane stands, and returns the residual after it.
  double step(const Probe& probe, std::size_t lane, double* result) {
    for (std::size_t a = 0; a < slope_.size(); ++a) result[a] = probe.offset(lane, a);
    return solve(probe.residual(lane), result);
  }

 private:
  double rise(const double* move) const { return dot(slope_.data(), move, slope_.size()); }
  MatrixView root() { return {root_.data(), slope_.size()}; }
  void divide(double* v) {
    solve_upper_transposed(root(), slope_.size(), v);
    solve_upper(root(), slope_.size(), v);
  }

  std::vector<double> slope_, along_, root_;
  double apart_ = 1;
};

class Newton {
 public:
  void resize(std::size_t axes) {
    curvature_.resize(axes);
    steps_.resize(axes * block_rows);
  }

  // Takes each foot to the bottom of its valley.
  void run(Probe& probe, Feet& feet) {
    constexpr int most_trials = 60;
    const std::size_t axes = probe.axes();
    std::size_t lanes = probe.rows();
    std::iota(active_.begin(), active_.end(), 0);
    std::ranges::fill(steps_, 0);
    for (int trial = 0; lanes > 0 && trial < most_trials; ++trial) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t row = active_[lane];
        probe.place(lane, row, feet);
        for (std::size_t a = 0; a < axes; ++a)
          probe.x(lane, a) += steps_[row * axes + a] * probe.sigma(row, a);
      }
      probe.evaluate(lanes);
      std::size_t remaining = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane)
        if (advance(probe, lane, feet)) active_[remaining++] = active_[lane];
      lanes = remaining;
    }
  }

 private:
  // Takes or shortens the step that a lane has tried. False once no step is worth trying.
  bool advance(const Probe& probe, std::size_t lane, Feet& feet) {
    const std::size_t row = active_[lane];
    const std::size_t axes = probe.axes();
    double* const step = &steps_[row * axes];
    // The last steps gain less than rounding hides.
    const double noise = 4 * probe.blur(lane) * std::sqrt(feet.distance[row]);
    const double allowed = feet.distance[row] + std::fmin(noise, 1e-10 * feet.distance[row]);
    if (const double distance = probe.distance(lane); distance <= allowed) {
      probe.keep(lane, distance, feet);
      if (!curvature_.factor(probe, lane, probe.residual(lane)) &&
          !curvature_.factor(probe, lane, 0))
        return false;
      const double rise = curvature_.step(probe, lane, step) - probe.residual(lane);
      return rise * rise + dot(step, step, axes) >
             1e-16 * distance + std::pow(4 * probe.blur(lane), 2);
    }
    for (std::size_t a = 0; a < axes; ++a) step[a] /= 4;
    return dot(step, step, axes) > 1e-22 * feet.distance[row];
  }

  Curvature curvature_;
  std::vector<double> steps_;
  std::array<std::size_t, block_rows> active_{};  // the row of each lane
};

}  // namespace nestim::odr
