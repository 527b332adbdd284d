// The sum of squared distances to given feet, with its derivatives in the coefficients.
//
// As coefficient i changes, a foot slides by S_i and its residual r changes by t_i = r_i + g'S_i.
// With d the foot's offsets, half the gradient is r t_i + d'S_i, and half the Hessian is
//
//   t_i t_j + S_i'S_j + r (r_ij + C_i'S_j + C_j'S_i + S_i'B S_j)
//
// where g, B and C are the slope, bend and twist of r. Unlike the usual Schur complement, this
// loses no digits on a steep curve.
#pragma once

#include "curvature.hpp"

namespace nestim::odr {

template <std::size_t extent>
class Distances {
 public:
  void bind(const BoundModel& model) {
    model_ = model;
    size_ = model->coefficient_count;
    axes_ = model->predictor_count;
    offsets_.resize(axes());
    step_.resize(axes());
    pushes_.resize(size_);
    lifts_.resize(size_);
    slides_.resize(size_ * axes());
    pulls_.resize(size_ * axes());
    squared_blur_ = 0;
  }

  // Adds `factor` times the sum over the probe's block, which starts at row `first`.
  [[gnu::flatten]] void add(Probe<extent>& probe, const Feet& feet, std::size_t first,
                            double factor, Total& total) {
    for (std::size_t row = 0; row < probe.rows(); ++row) probe.place(row, row, feet);
    probe.evaluate(probe.rows());
    Curvature<extent> curvature(axes());
    std::size_t corners = 0;
    for (std::size_t row = 0; row < probe.rows(); ++row)
      if (is_asymptote(probe, row, feet.distance[row]) ||
          !add_smooth(probe, row, curvature, factor * model_.weight(first + row), total))
        corners_[corners++] = {row, steepest_axis(probe, row)};
    for (const Corner& corner : std::span(corners_.data(), corners))
      add_corner(probe, feet, corner, factor * model_.weight(first + corner.row), total);
  }

  // What rounding alone would make of everything added since bind().
  double squared_blur() const { return squared_blur_; }

 private:
  // A foot on a kink or an end of the curve, which holds it along one axis.
  struct Corner {
    std::size_t row, axis;
  };

  std::size_t axes() const { return extent == 1 ? 1 : axes_; }
  double* slide(std::size_t i) { return &slides_[i * axes()]; }
  double* pull(std::size_t i) { return &pulls_[i * axes()]; }

  // The scan has found the curve to pass the row's height between two neighbouring numbers.
  static bool is_asymptote(const Probe<extent>& probe, std::size_t lane, double distance) {
    return probe.distance(lane) > distance * (1 + 1e-9);
  }

  // False unless the foot is where the line to the row's point meets the curve at right angles.
  bool add_smooth(const Probe<extent>& probe, std::size_t lane, Curvature<extent>& curvature,
                  double weight, Total& total) {
    const double before = probe.residual(lane);
    if (!curvature.factor(probe, lane, before) && !curvature.factor(probe, lane, 0)) return false;
    // One more Newton step, on paper, goes where the spacing of numbers in x does not allow.
    const double residual = curvature.step(probe, lane, step_.data());
    const double rise = residual - before;
    const double move = rise * rise + dot(step_.data(), step_.data(), axes());
    if (!(move <= 1e-10 * probe.distance(lane) + std::pow(16 * probe.blur(lane), 2))) return false;
    double steepness = 1;
    for (std::size_t a = 0; a < axes(); ++a) {
      offsets_[a] = probe.offset(lane, a) + step_[a];
      steepness += probe.slope(lane, a) * probe.slope(lane, a);
    }
    const bool is_stale = total.wanted && std::abs(rise) > 1e-6 * std::abs(residual);
    if (is_stale && !curvature.factor(probe, lane, residual)) curvature.factor(probe, lane, 0);
    for (std::size_t i = 0; total.wanted && i < size_; ++i) {
      for (std::size_t a = 0; a < axes(); ++a) slide(i)[a] = residual * probe.twist(lane, a, i);
      pushes_[i] = residual * probe.effect(lane, i) + dot(slide(i), step_.data(), axes());
      lifts_[i] = curvature.solve(probe.effect(lane, i), slide(i));
      // The pull, C + B S / 2, makes the Hessian's last three terms two.
      for (std::size_t a = 0; a < axes(); ++a) {
        pull(i)[a] = probe.twist(lane, a, i);
        for (std::size_t b = 0; b < axes(); ++b)
          pull(i)[a] += probe.bend(lane, a, b) * slide(i)[b] / 2;
      }
    }
    const auto second = [&](std::size_t i, std::size_t j) {
      return probe.joint_effect(lane, i, j) + dot(pull(i), slide(j), axes()) +
             dot(pull(j), slide(i), axes());
    };
    add_row(residual, probe.blur(lane) / std::sqrt(steepness), weight, second, total);
    return true;
  }

  std::size_t steepest_axis(const Probe<extent>& probe, std::size_t lane) const {
    const auto push = [&](std::size_t a) {
      return std::fmin(
          std::abs(probe.residual(lane) * probe.slope(lane, a) + probe.offset(lane, a)), infinity);
    };
    std::size_t steepest = 0;
    for (std::size_t a = 1; a < axes(); ++a)
      if (push(a) > push(steepest)) steepest = a;
    return steepest;
  }

  // Evaluates the foot in lane 0, and returns two lanes between which the slope jumps. At an end
  // one of them is the foot. The closest numbers serve best, but the foot may be a little off a
  // kink.
  static std::pair<std::size_t, std::size_t> straddle(Probe<extent>& probe, const Feet& feet,
                                                      Corner corner) {
    const auto [row, axis] = corner;
    const double close = 16 * epsilon * std::abs(feet.x[axis][row]);
    const double wide = close + 1e-7 * std::sqrt(feet.distance[row]) * probe.sigma(row, axis);
    std::size_t lanes = 0;
    for (const double aside : {0.0, -close, close, -wide, wide}) {
      probe.place(lanes, row, feet);
      probe.x(lanes++, axis) += aside;
    }
    probe.evaluate(lanes);
    const auto or_foot = [&](std::size_t lane) {
      return probe.distance(lane) < infinity ? lane : 0;
    };
    if (std::abs(probe.slope(or_foot(2), axis) - probe.slope(or_foot(1), axis)) > 1)
      return {or_foot(1), or_foot(2)};
    return {or_foot(3), or_foot(4)};
  }

  // The foot slides with the corner, which is found from how the derivatives jump across it. The
  // gradient is exact. The Hessian lacks the bend of the corner's own path, if it has one.
  [[gnu::noinline]] void add_corner(Probe<extent>& probe, const Feet& feet, Corner corner,
                                    double weight, Total& total) {
    const std::size_t axis = corner.axis;
    const double distance = feet.distance[corner.row];
    const double x = feet.x[axis][corner.row];
    const auto [left, right] = straddle(probe, feet, corner);
    const double jump = probe.slope(right, axis) - probe.slope(left, axis);
    const bool slides = x != 0 && std::isnormal(jump);
    const bool is_level = is_asymptote(probe, 0, distance);
    const double residual = is_level ? 0 : probe.residual(0);

    for (std::size_t a = 0; a < axes(); ++a) offsets_[a] = probe.offset(0, a);
    std::ranges::fill(slides_, 0);
    for (std::size_t i = 0; i < size_; ++i) {
      lifts_[i] = probe.effect(0, i);
      if (slides) {
        slide(i)[axis] = (probe.effect(left, i) - probe.effect(right, i)) / jump;
        lifts_[i] += probe.slope(0, axis) * slide(i)[axis];
      }
      if (is_level) lifts_[i] = 0;
      pushes_[i] = residual * lifts_[i] + offsets_[axis] * slide(i)[axis];
    }
    const auto second = [&](std::size_t i, std::size_t j) {
      return slides || is_level ? 0 : probe.joint_effect(0, i, j);
    };
    const double blur = std::min(probe.blur(0), 1e-7 * std::sqrt(distance));
    add_row(residual, std::max(blur, 1e-9 * std::sqrt(distance)), weight, second, total);
  }

  template <class Second>
  void add_row(double residual, double blur, double weight, Second second, Total& total) {
    const double distance = residual * residual + dot(offsets_.data(), offsets_.data(), axes());
    total.value += weight * distance;
    total.rounding += weight * blur * (2 * std::sqrt(distance) + blur);
    squared_blur_ += weight * blur * blur;
    for (std::size_t i = 0; total.wanted && i < size_; ++i) {
      total.gradient[i] += 2 * weight * pushes_[i];
      for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j <= i; ++j) {
        const double term =
            2 * weight *
            (lifts_[i] * lifts_[j] + dot(slide(i), slide(j), axes()) + residual * second(i, j));
        total.hessian[i * size_ + j] += term;
        if (j < i) total.hessian[j * size_ + i] += term;
      }
    }
  }

  BoundModel model_;
  std::size_t size_ = 0, axes_ = 0;
  // Of one row: d, the last Newton step, half the gradient, t, S and the pulls.
  std::vector<double> offsets_, step_, pushes_, lifts_, slides_, pulls_;
  std::array<Corner, block_rows> corners_{};
  double squared_blur_ = 0;
};

}  // namespace nestim::odr
