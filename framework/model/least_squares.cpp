#include <algorithm>
#include <cmath>
#include <numbers>

#include <nestim/formula/rounding.hpp>
#include <nestim/model/blocks.hpp>
#include <nestim/model/least_squares.hpp>
#include <nestim/optimize/quadratic.hpp>
#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/unrolled.hpp>

namespace nestim {

// A column with less than this share of its own may hide terms that cancel inside the formula, and
// an error this many times the usual one shows that they do.
constexpr double nearly_dependent = 1e-4;
constexpr double plain_cancellation = 1e3;
constexpr double exact_fit = 1e-10;  // of the response's length: ten digits

LeastSquares::LeastSquares(const Problem& problem, const Observations& observations)
    : Likelihood(problem, observations, 1,
                 observations.layout().coefficients.size() - (problem.residual_sd ? 1 : 0)),
      layout_(observations.layout()),
      pattern_(root_pattern(layout_, size_)),
      variables_(problem.arguments[0].curve->parameters.size()),
      root_(packed_length(pattern_, 1)),
      remainder_(packed_length(pattern_)),
      segment_root_(variables_ * (variables_ + 1)),
      segment_remainder_(variables_ * (variables_ + 1) / 2),
      row_(size_ + 1),
      residuals_(block_rows),
      scratch_(std::max(ColumnKernels::scratch_for_fold(variables_), 3 * block_rows)) {
  const Curve& curve = *problem.arguments[0].curve;
  if (curve.program)
    leaves_.resize(variables_ + curve.predictors.size() +
                   std::size_t{2} * curve.program->view().operation_count);
}

void LeastSquares::bind() {
  arguments_.bind(observations_.design());
  const nestim_sample& response = observations_.summary();
  const double* const sigma = observations_.sigma();
  log_sigmas_ = terms_norm_ = 0;
  summed_at_.clear();
  cancels_within_ = false;
  response_norm_ = std::sqrt(response.units) * std::hypot(response.mean, response.sd);
  row_scales_.resize(sigma || response.weights ? response.rows : 0);
  double sum = 0;
  for (std::size_t row = 0; row < row_scales_.size(); ++row) {
    const double count = response.weights ? response.weights[row] : 1;
    row_scales_[row] = std::sqrt(count) / (sigma ? sigma[row] : 1);
    if (sigma) log_sigmas_ += count * std::log(sigma[row]);
    sum += row_scales_[row] * response.x[row] * row_scales_[row] * response.x[row];
  }
  if (sigma) response_norm_ = std::sqrt(sum);
}

double LeastSquares::variance_for(double rss) const {
  // The floor keeps the logarithm finite where the curve goes through every point.
  constexpr double below_rounding = 0.01 * epsilon;
  constexpr double least_floor = 1e-300;  // for a response of zeros
  const double floor = std::pow(below_rounding * response_norm_, 2) + least_floor;
  if (problem_.estimates_residual_sd()) return (rss + floor) / observations_.summary().units;
  return problem_.residual_sd ? std::pow(*problem_.parameters.back().fixed, 2) : 1;
}

void LeastSquares::complete(Vector& theta) {
  if (problem_.estimates_residual_sd())
    theta[size_] = std::sqrt(rss(theta.data()) / observations_.summary().units);
}

bool LeastSquares::add(const double* theta, Segments segments, nestim_evaluation& total) {
  if (!sum_rows(theta, segments, order_of(total))) return false;
  const bool is_concentrated = problem_.estimates_residual_sd();
  const double units = observations_.summary().units;
  const double variance = variance_for(rss_);
  const double misfit = is_concentrated ? units : rss_ / variance;
  const double value =
      (units * std::log(2 * std::numbers::pi * variance) + misfit) / 2 + log_sigmas_;
  const double blur = noise_of_residuals(theta, total.wanted != 0);
  total.value += value;
  double rounding = blur * (2 * std::sqrt(rss_ / units) + blur) / variance;
  // The criterion is then a logarithm of the sum of squares.
  if (is_concentrated && rounding > 1) rounding = units / 2 * std::log1p(2 * rounding / units);
  total.rounding += rounding + 4 * epsilon * (std::abs(value) + units);
  if (total.wanted && pattern_.banded > 0)
    add_blocks(total, variance);
  else if (total.wanted)
    unrolled(size_, [&](std::size_t size) { add_derivatives(total, variance, size); });
  return std::isfinite(value);
}

// The length of the rounding error in the residuals. The terms of a curve can be far larger than
// their sum, as in a polynomial of calendar years.
double LeastSquares::noise_of_residuals(const double* theta, bool root_is_current) {
  if (root_is_current) {
    const ArrowView root(root_.data(), pattern_, 1);
    terms_norm_ = 0;
    bool is_nearly_singular = false;
    for (std::size_t j = 0; j < size_; ++j) {
      const std::size_t place = place_in(pattern_, j);
      const double length = pattern_.banded > 0
                                ? column_norm(root, place)
                                : column_norm(MatrixView{root.data, root.stride}, j);
      terms_norm_ += std::abs(theta[j]) * length;
      is_nearly_singular |= std::abs(root(place, place)) < nearly_dependent * length;
    }
    if ((is_nearly_singular || cancels_within_) && !leaves_.empty()) {
      // Further out, the noise itself makes the columns look independent.
      const double within = noise_within_formula(theta) / epsilon;
      cancels_within_ |= within > plain_cancellation * (response_norm_ + terms_norm_);
      terms_norm_ = std::max(terms_norm_, within);
    }
  }
  return epsilon * (response_norm_ + terms_norm_);
}

// A formula that is on its way to a limit may cancel inside. One row stands for all.
double LeastSquares::noise_within_formula(const double* theta) {
  const Curve& curve = *problem_.arguments[0].curve;
  const Segment& segment = observations_.segments().front();
  const std::size_t row = segment.first + segment.count / 2;
  const std::span parameters = std::span(leaves_).first(variables_);
  const std::span predictors = std::span(leaves_).subspan(variables_, curve.predictors.size());
  for (std::size_t i = 0; i < variables_; ++i)
    parameters[i] = theta[layout_.cells[segment.cell][i]];
  for (std::size_t i = 0; i < predictors.size(); ++i)
    predictors[i] = observations_.predictors()[curve.predictors[i]][row];
  const double error = rounding_error(curve.program->view(), parameters, predictors,
                                      std::span(leaves_).subspan(variables_ + predictors.size()));
  return error * std::sqrt(observations_.summary().units) /
         (observations_.sigma() ? observations_.sigma()[row] : 1);
}

double LeastSquares::rss(const double* theta) {
  const bool is_known = std::ranges::equal(summed_at_, std::span(theta, size_));
  return is_known || sum_rows(theta, observations_.segments(), 0) ? rss_ : not_a_number;
}

bool LeastSquares::is_exact(const double* theta) {
  return std::sqrt(rss(theta)) <= exact_fit * response_norm_;
}

bool LeastSquares::sum_rows(const double* theta, Segments segments, unsigned order) {
  rss_ = 0;
  summed_at_.clear();
  if (order > 0) std::ranges::fill(root_, 0);
  if (order > 1) std::ranges::fill(remainder_, 0);
  const bool one_cell = layout_.cells.size() == 1;
  for (const Segment& segment : segments) {
    if (!one_cell) std::ranges::fill(segment_root_, 0);
    if (order > 1) std::ranges::fill(segment_remainder_, 0);
    if (!enter(theta, segment) ||
        !sum_segment(segment, order, one_cell ? root_.data() : segment_root_.data()))
      return false;
    if (pattern_.banded > 0)
      merge_blocks(segment, order);
    else if (order > 1 || !one_cell)
      merge_segment(segment, order);
  }
  if (segments.data() == observations_.segments().data()) summed_at_.assign(theta, theta + size_);
  return true;
}

bool LeastSquares::sum_segment(const Segment& segment, unsigned order, double* root) {
  const ColumnKernels& kernels = *problem_.kernels;
  return each_block(segment, order, [&](std::size_t first, std::size_t count) {
    const double* const* curve = arguments_.curve_columns(0);
    const double* const scale = row_scales_.empty() ? nullptr : &row_scales_[segment.first + first];
    rss_ += kernels.residuals(curve[0], segment.x + first, scale, count, residuals_.data());
    if (!std::isfinite(rss_)) return false;
    if (order > 0)
      kernels.fold(root, variables_, curve + 1, residuals_.data(), scale, count, scratch_.data());
    for (std::size_t i = 0; order > 1 && i < segment_remainder_.size(); ++i)
      if (const double* bend = curve[1 + variables_ + i])
        segment_remainder_[i] += kernels.sum_product(residuals_.data(), bend, scale, count);
    return true;
  });
}

void LeastSquares::merge_segment(const Segment& segment, unsigned order) {
  const std::vector<std::size_t>& coefficient = layout_.cells[segment.cell];
  for (std::size_t i = 0; order > 0 && layout_.cells.size() > 1 && i < variables_; ++i) {
    const double* const source = &segment_root_[i * (variables_ + 1)];
    std::ranges::fill(row_, 0);
    for (std::size_t j = i; j < variables_; ++j) row_[coefficient[j]] = source[j];
    row_[size_] = source[variables_];
    fold_row({root_.data(), size_ + 1}, size_, row_.data());
  }
  const double* bend = segment_remainder_.data();
  for (std::size_t i = 0; order > 1 && i < variables_; ++i)
    for (std::size_t j = 0; j <= i; ++j) {
      const auto [column, row] = std::minmax(coefficient[i], coefficient[j]);
      remainder_[row * size_ + column] += *bend++;
    }
}

// The variance follows the coefficients, which flattens the criterion away from its minimum. Next
// to the minimum that is too slight to be worth filling the zeros between levels.
double LeastSquares::flattening(double explained) const {
  const double share = problem_.estimates_residual_sd() ? 2 / observations_.summary().units : 0;
  return share * explained < negligible_gain / 10 ? 0 : share;
}

inline void LeastSquares::add_derivatives(nestim_evaluation& total, double variance,
                                          std::size_t size) {
  const double per_sd = 1 / std::sqrt(variance);
  const MatrixView root{root_.data(), size + 1};
  for (double& entry : std::span(root.data, size * (size + 1))) entry *= per_sd;
  double* const gradient = row_.data();
  std::fill_n(gradient, size, 0.0);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = i; j < size; ++j) gradient[j] += root(i, j) * root(i, size);
  for (std::size_t j = 0; j < size; ++j) total.gradient[j] += gradient[j];
  if (total.wanted & NESTIM_ROOT) std::ranges::copy(root_, total.root);
  if (!(total.wanted & NESTIM_HESSIAN)) return;

  double explained = 0;
  for (std::size_t i = 0; i < size; ++i) explained += root(i, size) * root(i, size);
  const double share = flattening(explained);
  const MatrixView lower{remainder_.data(), size};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      // It vanishes at the minimum, so where it overflows nothing is lost.
      const double flat = share * gradient[i] * gradient[j];
      lower(i, j) = lower(i, j) * per_sd * per_sd - (std::isinf(flat) ? 0 : flat);
    }
  }
  for (std::size_t k = 0; !(total.wanted & NESTIM_ROOT) && k < size; ++k)
    for (std::size_t i = k; i < size; ++i)
      for (std::size_t j = k; root(k, i) != 0 && j <= i; ++j)
        lower(i, j) += root(k, i) * root(k, j);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < size; ++j)
      total.hessian[i * size + j] += lower(std::max(i, j), std::min(i, j));
}

bool LeastSquares::add_loss(const double* theta, nestim_loss loss, void* context,
                            nestim_evaluation& total) {
  const ColumnKernels& kernels = *problem_.kernels;
  const unsigned order = order_of(total);
  const double* const sigma = observations_.sigma();
  double* const value = scratch_.data();
  double* const slope = value + block_rows;
  double* const curvature = slope + block_rows;
  // The size of the curve's terms is measured once, at the first point.
  const double blur =
      noise_of_residuals(theta, terms_norm_ == 0 && sum_rows(theta, observations_.segments(), 1));
  double squared_slopes = 0;
  double curvatures = 0;
  for (const Segment& segment : observations_.segments()) {
    const auto add_block = [&](std::size_t first, std::size_t count) {
      const std::size_t row = segment.first + first;
      const double* const fitted = arguments_.curve_columns(0)[0];
      if (!std::isfinite(
              kernels.residuals(fitted, segment.x + first, nullptr, count, residuals_.data())))
        return false;
      for (std::size_t i = 0; sigma && i < count; ++i) residuals_[i] /= sigma[row + i];
      loss(context, residuals_.data(), count, value, slope, curvature);
      const double* const weights = segment.weights ? segment.weights + first : nullptr;
      squared_slopes += kernels.sum_product(slope, slope, weights, count);
      curvatures += kernels.sum_product(curvature, weights, nullptr, count);
      for (std::size_t i = 0; sigma && i < count; ++i) {
        slope[i] /= sigma[row + i];
        curvature[i] /= sigma[row + i] * sigma[row + i];
      }
      if (weights) kernels.weigh(value, 3, weights, count);
      arguments_.accumulate(value, count, order);
      return true;
    };
    if (!enter(theta, segment) || !each_block(segment, order, add_block)) return false;
    arguments_.add_to(total, size_, 1);
  }
  const double units = observations_.summary().units;
  total.rounding += 2 * blur * std::sqrt(squared_slopes / units) +
                    blur * blur * std::abs(curvatures) / units +
                    4 * epsilon * std::abs(total.value) * std::sqrt(units);
  return std::isfinite(total.value);
}

bool LeastSquares::residuals(const double* theta, double* residuals, double* jacobian) {
  const double* const sigma = observations_.sigma();
  if (jacobian) std::fill_n(jacobian, observations_.rows() * size_, 0.0);
  for (const Segment& segment : observations_.segments()) {
    const std::vector<std::size_t>& coefficient = layout_.cells[segment.cell];
    const auto write_block = [&](std::size_t first, std::size_t count) {
      const double* const* curve = arguments_.curve_columns(0);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = segment.first + first + i;
        const double per_sigma = sigma ? 1 / sigma[row] : 1;
        residuals[row] = (curve[0][i] - segment.x[first + i]) * per_sigma;
        if (!std::isfinite(residuals[row])) return false;
        for (std::size_t j = 0; jacobian && j < variables_; ++j)
          if (curve[1 + j]) jacobian[row * size_ + coefficient[j]] = curve[1 + j][i] * per_sigma;
      }
      return true;
    };
    if (!enter(theta, segment) || !each_block(segment, jacobian ? 1 : 0, write_block)) return false;
  }
  return true;
}

}  // namespace nestim
