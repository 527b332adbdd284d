// The curve as a block of rows sees it: each axis is measured from the row's own point, in its
// sigma. The squared distance to the curve at offsets d is then residual(d)^2 + |d|^2.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include <nestim/sdk/estimator.hpp>

namespace nestim::odr {

// For each row of a block, a place on the curve and its squared distance from the row's point.
struct Feet {
  std::vector<std::array<double, block_rows>> x;  // by predictor
  std::array<double, block_rows> distance{};
  // Along the first predictor, where the foot is at the bottom of its valley; NaN elsewhere.
  std::array<double, block_rows> slope{};
  std::array<bool, block_rows> is_settled{};  // it is known to be the nearest
};

// Evaluates the curve in up to block_rows lanes at a time, each on behalf of any row of the block.
// `extent` is the number of predictors, as for a span: where it is known, loops over them vanish.
template <std::size_t extent>
class Probe {
 public:
  void bind(const BoundModel& model) {
    model_ = model;
    coefficients_ = model->coefficient_count;
    x_.resize(model->predictor_count);
    pointers_.clear();
    for (const auto& column : x_) pointers_.push_back(column.data());
    columns_.resize(column_count(coefficients_ + axes(), 2));
  }

  void start_block(const double* theta, std::size_t first) {
    theta_ = theta;
    first_ = first;
  }

  std::size_t axes() const { return extent == std::dynamic_extent ? x_.size() : extent; }
  std::size_t rows() const { return std::min(block_rows, model_->rows - first_); }
  double observed(std::size_t row, std::size_t axis) const {
    return model_->predictors[axis][first_ + row];
  }
  double sigma(std::size_t row, std::size_t axis) const {
    const double* const sigmas = model_->predictor_sigmas[axis];
    return sigmas ? sigmas[first_ + row] : 1;
  }

  // Gives a lane to a row, at its foot. The caller may then move it along x().
  void place(std::size_t lane, std::size_t row, const Feet& feet) {
    row_[lane] = row;
    per_sigma_[lane] = model_->sigma ? 1 / model_->sigma[first_ + row] : 1;
    for (std::size_t axis = 0; axis < axes(); ++axis) x_[axis][lane] = feet.x[axis][row];
  }
  double& x(std::size_t lane, std::size_t axis) { return x_[axis][lane]; }
  void evaluate(std::size_t lanes) {
    // A curve that refuses these coefficients is nowhere.
    if (!model_.curve_rows(theta_, pointers_.data(), lanes, 2, columns_.data()))
      std::fill_n(per_sigma_.begin(), lanes, not_a_number);
    std::ranges::replace(columns_, nullptr, zeros.data());
    measure_terms(lanes);
  }

  // Moves the foot of a lane's row to where the lane stands.
  void keep(std::size_t lane, double distance, Feet& feet) const {
    feet.distance[row_[lane]] = distance;
    for (std::size_t axis = 0; axis < axes(); ++axis) feet.x[axis][row_[lane]] = x_[axis][lane];
  }

  double offset(std::size_t lane, std::size_t axis) const {
    const double* const sigmas = model_->predictor_sigmas[axis];
    const double offset = x_[axis][lane] - observed(row_[lane], axis);
    return sigmas ? offset / sigmas[first_ + row_[lane]] : offset;
  }
  double squared_offset(std::size_t lane) const {
    double sum = 0;
    for (std::size_t axis = 0; axis < axes(); ++axis)
      sum += offset(lane, axis) * offset(lane, axis);
    return sum;
  }
  double residual(std::size_t lane) const {
    return at(0, lane) - model_->response[first_ + row_[lane]] * per_sigma_[lane];
  }
  // Infinite outside the curve's domain. An end with a vertical tangent counts as outside unless it
  // is at zero, where no coefficient moves it: the next number serves, and has derivatives.
  double distance(std::size_t lane) const {
    for (std::size_t axis = 0; axis < axes(); ++axis)
      if (!std::isfinite(slope(lane, axis)) && x_[axis][lane] != 0) return infinity;
    const double sum = residual(lane) * residual(lane) + squared_offset(lane);
    return sum < infinity ? sum : +infinity;  // also for NaN
  }

  // Derivatives of the residual: in offsets, in coefficients, and in one of each.
  double slope(std::size_t lane, std::size_t axis) const {
    return at(1 + coefficients_ + axis, lane) * sigma(row_[lane], axis);
  }
  double bend(std::size_t lane, std::size_t a, std::size_t b) const {
    return second(coefficients_ + std::max(a, b), coefficients_ + std::min(a, b), lane) *
           sigma(row_[lane], a) * sigma(row_[lane], b);
  }
  double effect(std::size_t lane, std::size_t i) const { return at(1 + i, lane); }
  double joint_effect(std::size_t lane, std::size_t i, std::size_t j) const {
    return second(i, j, lane);
  }
  double twist(std::size_t lane, std::size_t axis, std::size_t i) const {
    return second(coefficients_ + axis, i, lane) * sigma(row_[lane], axis);
  }

  // The rounding error of the residual, from the curve's terms and the spacing of numbers in x.
  double blur(std::size_t lane) const {
    return epsilon * (terms_[lane] * per_sigma_[lane] + std::abs(residual(lane)));
  }

 private:
  void measure_terms(std::size_t lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) terms_[lane] = std::abs(columns_[0][lane]);
    for (std::size_t i = 0; i < coefficients_; ++i)
      for (std::size_t lane = 0; lane < lanes; ++lane)
        terms_[lane] += std::abs(theta_[i] * columns_[1 + i][lane]);
    for (std::size_t axis = 0; axis < axes(); ++axis)
      for (std::size_t lane = 0; lane < lanes; ++lane)
        if (const double x = x_[axis][lane]; x != 0)
          terms_[lane] += std::abs(x * columns_[1 + coefficients_ + axis][lane]);
  }
  double at(std::size_t column, std::size_t lane) const {
    return columns_[column][lane] * per_sigma_[lane];
  }
  double second(std::size_t i, std::size_t j, std::size_t lane) const {
    return at(second_column(coefficients_ + axes(), i, j), lane);
  }

  static constexpr std::array<double, block_rows> zeros{};

  BoundModel model_;
  const double* theta_ = nullptr;
  std::size_t coefficients_ = 0, first_ = 0;
  std::vector<std::array<double, block_rows>> x_;
  std::vector<const double*> pointers_, columns_;
  std::array<std::size_t, block_rows> row_{};
  std::array<double, block_rows> per_sigma_{}, terms_{};
};

}  // namespace nestim::odr
