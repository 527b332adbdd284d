// The curve as a block of rows sees it: each axis is measured from the row's own point, in its
// sigma. The squared distance to the curve at offsets d is then residual(d)^2 + |d|^2.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include <nestim/sdk/estimator.hpp>
#include <nestim/sdk/pack.hpp>

namespace nestim::odr {

// One for each axis, or pair of axes. A single number in a local variable stays in a register.
template <std::size_t extent, class Value = double>
using ByAxis = std::conditional_t<extent == 1, std::array<Value, 1>, std::vector<Value>>;

template <std::size_t extent>
ByAxis<extent> zeros_by_axis(std::size_t count) {
  if constexpr (extent == 1)
    return {};
  else
    return ByAxis<extent>(count);
}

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
    if constexpr (extent != 1) axes_.resize(model->predictor_count);
    pointers_.clear();
    for (const Axis& axis : axes_) pointers_.push_back(axis.x.data());
    columns_.resize(column_count(coefficients_ + axes(), 2));
  }

  void start_block(const double* theta, std::size_t first) {
    theta_ = theta;
    response_ = model_->response + first;
    rows_ = std::min(block_rows, model_->rows - first);
    for (std::size_t row = 0; row < rows_; ++row)
      per_sigma_of_row_[row] = model_->sigma ? 1 / model_->sigma[first + row] : 1;
    for (std::size_t a = 0; a < axes(); ++a) {
      const double* const sigmas = model_->predictor_sigmas[a];
      axes_[a].of_row = model_->predictors[a] + first;
      axes_[a].sigma_of_row = sigmas ? sigmas + first : ones.data();
    }
  }

  std::size_t axes() const { return axes_.size(); }
  std::size_t rows() const { return rows_; }
  double observed(std::size_t row, std::size_t axis) const { return axes_[axis].of_row[row]; }
  double sigma(std::size_t row, std::size_t axis) const { return axes_[axis].sigma_of_row[row]; }

  // Gives a lane to a row, at its foot. The caller may then move it along x().
  void place(std::size_t lane, std::size_t row, const Feet& feet) {
    row_[lane] = row;
    per_sigma_[lane] = per_sigma_of_row_[row];
    y_[lane] = response_[row];
    for (std::size_t a = 0; a < axes(); ++a) {
      axes_[a].x[lane] = feet.x[a][row];
      axes_[a].observed[lane] = observed(row, a);
      axes_[a].sigma[lane] = sigma(row, a);
    }
  }
  double& x(std::size_t lane, std::size_t axis) { return axes_[axis].x[lane]; }
  [[gnu::noinline]] void evaluate(std::size_t count) {
    // A curve that refuses these coefficients is nowhere.
    if (!model_.curve_rows(theta_, pointers_.data(), count, 2, columns_.data()))
      std::fill_n(per_sigma_.begin(), count, not_a_number);
    std::ranges::replace(columns_, nullptr, zeros.data());
    for (std::size_t lane = 0; lane + lanes <= count; lane += lanes) measure(lane, lanes);
    if (count % lanes != 0) measure(count - count % lanes, count % lanes);
  }

  // Moves the foot of a lane's row to where the lane stands.
  void keep(std::size_t lane, double distance, Feet& feet) const {
    feet.distance[row_[lane]] = distance;
    for (std::size_t a = 0; a < axes(); ++a) feet.x[a][row_[lane]] = axes_[a].x[lane];
  }

  double offset(std::size_t lane, std::size_t axis) const { return axes_[axis].offset[lane]; }
  double squared_offset(std::size_t lane) const {
    double sum = 0;
    for (const Axis& axis : axes_) sum += axis.offset[lane] * axis.offset[lane];
    return sum;
  }
  double residual(std::size_t lane) const { return residual_[lane]; }
  // Infinite outside the curve's domain. An end with a vertical tangent counts as outside unless it
  // is at zero, where no coefficient moves it: the next number serves, and has derivatives.
  double distance(std::size_t lane) const { return distance_[lane]; }
  // The rounding error of the residual, from the curve's terms and the spacing of numbers in x.
  double blur(std::size_t lane) const { return blur_[lane]; }

  // Derivatives of the residual: in offsets, in coefficients, and in one of each.
  double slope(std::size_t lane, std::size_t axis) const { return axes_[axis].slope[lane]; }
  double bend(std::size_t lane, std::size_t a, std::size_t b) const {
    return second(coefficients_ + std::max(a, b), coefficients_ + std::min(a, b), lane) *
           axes_[a].sigma[lane] * axes_[b].sigma[lane];
  }
  double effect(std::size_t lane, std::size_t i) const { return at(1 + i, lane); }
  double joint_effect(std::size_t lane, std::size_t i, std::size_t j) const {
    return second(i, j, lane);
  }
  double twist(std::size_t lane, std::size_t axis, std::size_t i) const {
    return second(coefficients_ + axis, i, lane) * axes_[axis].sigma[lane];
  }

 private:
  using Block = std::array<double, block_rows>;
  struct Axis {
    const double *of_row = nullptr, *sigma_of_row = nullptr;
    Block x{}, observed{}, sigma{}, offset{}, slope{};  // by lane
  };

  // What every caller reads, for a pack of lanes of which `count` are in use.
  NESTIM_INLINE void measure(std::size_t lane, std::size_t count) {
    const auto column = [&](std::size_t index) { return load(columns_[index] + lane, count, 0.0); };
    const Pack per_sigma = load(&per_sigma_[lane]);
    const Pack residual = column(0) * per_sigma - load(&y_[lane]) * per_sigma;
    Pack distance = residual * residual;
    Pack terms = abs(column(0));
    for (std::size_t i = 0; i < coefficients_; ++i) terms += abs(theta_[i] * column(1 + i));
    for (std::size_t a = 0; a < axes(); ++a) {
      Axis& axis = axes_[a];
      const Pack x = load(&axis.x[lane]);
      const Pack rate = column(1 + coefficients_ + a);
      const Pack offset = (x - load(&axis.observed[lane])) / load(&axis.sigma[lane]);
      const Pack slope = rate * per_sigma * load(&axis.sigma[lane]);
      distance += select(abs(slope) < infinity || x == 0.0, offset * offset, infinity);
      terms += select(x != 0.0, abs(x * rate), 0.0);
      store(&axis.offset[lane], offset);
      store(&axis.slope[lane], slope);
    }
    store(&residual_[lane], residual);
    store(&distance_[lane], select(distance < infinity, distance, infinity));  // also for NaN
    store(&blur_[lane], epsilon * (terms * per_sigma + abs(residual)));
  }
  double at(std::size_t column, std::size_t lane) const {
    return columns_[column][lane] * per_sigma_[lane];
  }
  double second(std::size_t i, std::size_t j, std::size_t lane) const {
    return at(second_column(coefficients_ + axes(), i, j), lane);
  }

  static constexpr Block zeros{};
  static constexpr Block ones = [] {
    Block block{};
    block.fill(1);
    return block;
  }();

  BoundModel model_;
  const double *theta_ = nullptr, *response_ = nullptr;
  std::size_t coefficients_ = 0, rows_ = 0;
  Block per_sigma_of_row_{};
  ByAxis<extent, Axis> axes_;
  std::vector<const double*> pointers_, columns_;
  std::array<std::size_t, block_rows> row_{};
  Block per_sigma_{}, y_{}, residual_{}, distance_{}, blur_{};
};

}  // namespace nestim::odr
