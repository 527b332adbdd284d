// The derivatives of least squares among many levels, whose root and remainder are packed.
#include <algorithm>
#include <cmath>

#include <nestim/model/least_squares.hpp>
#include <nestim/optimize/arrow_root.hpp>

namespace nestim {
namespace {

// Adds R'R.
void add_square_of_root(const ArrowView& root, nestim_pattern pattern, double* hessian) {
  const std::size_t size = pattern.banded + pattern.border;
  pattern.places = nullptr;
  const HessianView by_places(hessian, pattern);
  for (std::size_t k = 0; k < size; ++k)
    each_column(root, k, k, size, [&](std::size_t i) {
      if (root(k, i) != 0)
        each_column(root, k, i, size,
                    [&](std::size_t j) { by_places.add(i, j, root(k, i) * root(k, j)); });
    });
}

}  // namespace

void LeastSquares::merge_blocks(const Segment& segment, unsigned order) {
  if (order == 0) return;
  const std::vector<std::size_t>& coefficient = layout_.cells[segment.cell];
  RowFolder folder({root_.data(), pattern_, 1});
  for (std::size_t i = 0; i < variables_; ++i) {
    const double* const source = &segment_root_[i * (variables_ + 1)];
    for (std::size_t j = i; j < variables_; ++j)
      folder.set(pattern_.places[coefficient[j]], source[j]);
    folder.fold(source[variables_]);
  }
  const HessianView remainder(remainder_.data(), pattern_);
  const double* bend = segment_remainder_.data();
  for (std::size_t i = 0; order > 1 && i < variables_; ++i)
    for (std::size_t j = 0; j <= i; ++j) remainder.add(coefficient[i], coefficient[j], *bend++);
}

void LeastSquares::add_blocks(nestim_evaluation& total, double variance) {
  const double per_sd = 1 / std::sqrt(variance);
  for (double& entry : root_) entry *= per_sd;
  const ArrowView root(root_.data(), pattern_, 1);
  const bool is_packed = pattern_of(total, size_).banded > 0;

  std::ranges::fill(row_, 0);
  double explained = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    each_column(root, i, i, size_, [&](std::size_t j) { row_[j] += root(i, j) * root(i, size_); });
    explained += root(i, size_) * root(i, size_);
  }
  const auto gradient = [&](std::size_t i) { return row_[pattern_.places[i]]; };
  for (std::size_t i = 0; i < size_; ++i) total.gradient[i] += gradient(i);

  if ((total.wanted & NESTIM_ROOT) && is_packed) {
    std::ranges::copy(root_, total.root);
  } else if (total.wanted & NESTIM_ROOT) {
    unpack_root(root, pattern_, size_, total.root);
  }
  if (!(total.wanted & NESTIM_HESSIAN)) return;

  for (double& entry : remainder_) entry = entry * per_sd * per_sd;
  if (!(total.wanted & NESTIM_ROOT)) add_square_of_root(root, pattern_, remainder_.data());
  // The flattening would fill the zeros. Without it a Newton step is that for the sum of squares.
  if (is_packed) {
    for (std::size_t k = 0; k < remainder_.size(); ++k) total.hessian[k] += remainder_[k];
    return;
  }
  const HessianView hessian(remainder_.data(), pattern_);
  const double share = flattening(explained);
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = 0; j < size_; ++j) {
      const double flat = share * (gradient(i) * gradient(j));
      total.hessian[i * size_ + j] += hessian(i, j) - (std::isinf(flat) ? 0 : flat);
    }
  }
}

}  // namespace nestim
