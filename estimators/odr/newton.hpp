// Newton's method for the foot of a point on the curve, in all predictors at once.
#pragma once

#include "curvature.hpp"

namespace nestim::odr {

template <std::size_t extent>
class Newton {
 public:
  void resize(std::size_t axes) { steps_.resize(axes * block_rows); }

  // Takes each foot to the bottom of its valley.
  [[gnu::flatten]] void run(Probe<extent>& probe, Feet& feet) {
    constexpr int most_trials = 60;
    const std::size_t axes = probe.axes();
    Curvature<extent> curvature(axes);
    std::size_t lanes = 0;
    for (std::size_t row = 0; row < probe.rows(); ++row)
      if (!feet.is_settled[row]) active_[lanes++] = row;
    feet.slope.fill(not_a_number);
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
      // Without a branch, since which rows are done cannot be predicted.
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const bool goes_on = advance(probe, lane, curvature, feet);
        active_[remaining] = active_[lane];
        remaining += goes_on ? 1 : 0;
      }
      lanes = remaining;
    }
  }

 private:
  // Takes or shortens the step that a lane has tried. False once no step is worth trying.
  bool advance(const Probe<extent>& probe, std::size_t lane, Curvature<extent>& curvature,
               Feet& feet) {
    const std::size_t row = active_[lane];
    const std::size_t axes = probe.axes();
    double* const step = &steps_[row * axes];
    const double distance = probe.distance(lane);
    const double least = feet.distance[row];
    // The last steps gain less than rounding hides.
    if (distance <= least ||
        distance <= least + std::min(1e-10 * least, 4 * probe.blur(lane) * std::sqrt(least))) {
      probe.keep(lane, distance, feet);
      if (!curvature.factor(probe, lane, probe.residual(lane)) && !curvature.factor(probe, lane, 0))
        return false;
      const double rise = curvature.step(probe, lane, step) - probe.residual(lane);
      const double move = rise * rise + dot(step, step, axes);
      const double negligible = 1e-14 * distance;  // the sum takes one more step, on paper
      feet.slope[row] = std::array{not_a_number, probe.slope(lane, 0)}[move <= negligible];
      return move > negligible + std::pow(4 * probe.blur(lane), 2);
    }
    for (std::size_t a = 0; a < axes; ++a) step[a] /= 4;
    return dot(step, step, axes) > 1e-22 * least;
  }

  std::vector<double> steps_;
  std::array<std::size_t, block_rows> active_{};  // the row of each lane
};

}  // namespace nestim::odr
