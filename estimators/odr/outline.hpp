// With one predictor all rows share one curve, and a bound on its bend spares most of them the
// scan. Take a foot at distance R where the slope is g, and let the bend stay under B within R of
// the row. A point of the curve that is d farther along, and nearer than the foot, would need d^2
// (1 + g^2) < d^2 (B R + B^2 R^2). So where the right side is the smaller, there is none.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include <nestim/sdk/estimator.hpp>

namespace nestim::odr {

class Outline {
 public:
  // Half of the cells span the data, and the rest lie to either side.
  void bind(const BoundModel& model) {
    model_ = model;
    columns_.resize(column_count(model->coefficient_count + 1, 2));
    if (model->predictor_count != 1) return;
    const auto [least, most] = std::ranges::minmax(std::span(model->predictors[0], model->rows));
    width_ = (most - least) / (cells / 2.0);
    for (std::size_t node = 0; node < x_.size(); ++node)
      x_[node] = least + (static_cast<double>(node) - cells / 4.0) * width_;
  }

  void trace(const double* theta) {
    if (model_->predictor_count != 1) return;
    bends_[0].fill(infinity);
    for (std::size_t first = 0; first < cells; first += block_rows - 1) {
      const double* const x = &x_[first];
      if (!model_.curve_rows(theta, &x, block_rows, 2, columns_.data())) break;
      for (std::size_t cell = 0; cell + 1 < block_rows; ++cell)
        bends_[0][first + cell] = bend(cell);
    }
    for (std::size_t k = 1, half = 1; k < bends_.size(); ++k, half *= 2)
      for (std::size_t cell = 0; cell + 2 * half <= cells; ++cell)
        bends_[k][cell] = std::max(bends_[k - 1][cell], bends_[k - 1][cell + half]);
  }

  // Whether a foot with this squared distance and slope, both in sigmas, is its row's nearest.
  bool shows_nearest(std::size_t row, double distance, double slope) const {
    const double* const sigmas = model_->predictor_sigmas[0];
    const double sigma_x = sigmas ? sigmas[row] : 1;
    const double reach = std::sqrt(distance) * sigma_x;
    const double from = (model_->predictors[0][row] - reach - x_[0]) / width_;
    const double to = from + 2 * reach / width_;
    if (!(from >= 0 && to < cells)) return false;
    const auto first = static_cast<std::uint32_t>(from);
    const auto count = static_cast<std::uint32_t>(to) + 1 - first;
    const auto& spans = bends_[std::bit_width(count) - 1];
    const double most = std::max(spans[first], spans[first + count - std::bit_floor(count)]);
    // Twice the bend, since only the nodes have been seen.
    const double product = 2 * most * reach * sigma_x / model_.sigma(row);
    return product * (1 + product) < 1 + slope * slope;
  }

 private:
  static constexpr std::size_t cells = 2 * (block_rows - 1);

  // A kink, a jump or a pole shows as a chord that disagrees with the slopes at its ends.
  double bend(std::size_t cell) const {
    const std::size_t size = model_->coefficient_count;
    const auto at = [&](std::size_t column, std::size_t node) {
      return columns_[column] ? columns_[column][node] : 0;
    };
    const double chord = (at(0, cell + 1) - at(0, cell)) / width_;
    double most = 0;
    double sum = 0;
    for (const std::size_t node : {cell, cell + 1}) {
      const double by_chord = std::abs(at(1 + size, node) - chord) * (2 / width_);
      const double exact = std::abs(at(second_column(size + 1, size, size), node));
      most = std::max({most, by_chord, exact});
      sum += by_chord + exact;
    }
    return std::isnan(sum) ? +infinity : most;
  }

  BoundModel model_;
  std::vector<const double*> columns_;
  double width_ = 0;
  std::array<double, cells + 1> x_{};
  // A sparse table: the greatest over 2^k cells from each.
  std::array<std::array<double, cells>, std::bit_width(cells)> bends_{};
};

}  // namespace nestim::odr
