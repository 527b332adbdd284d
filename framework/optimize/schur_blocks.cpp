// The parts of the Schur complement that differ where a least-squares root has blocks.
#include <algorithm>
#include <vector>

#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/schur.hpp>

namespace nestim {
namespace {

// One step of turning a symmetric M into R'^-1 M R^-1, in place on its upper triangle.
void divide_by_root_at(const ArrowView& m, const ArrowView& r, std::size_t i, std::size_t size) {
  const double inverse = 1 / r(i, i);
  const auto each_later = [&](std::size_t first, auto body) {
    each_column(r, i, first, size, body);
  };
  for (std::size_t j = i < m.banded ? i + 1 - std::min(i + 1, m.width) : 0; j < i; ++j) {
    const double entry = m(j, i) *= inverse;
    if (entry == 0) continue;
    each_later(i + 1, [&](std::size_t k) {
      if (r(i, k) != 0) m(j, k) -= r(i, k) * entry;
    });
  }
  const double diagonal = m(i, i) *= inverse * inverse;
  each_later(i + 1, [&](std::size_t k) { m(i, k) *= inverse; });
  each_later(i + 1, [&](std::size_t k) {
    each_later(k, [&](std::size_t l) {
      m(k, l) -= r(i, k) * (m(i, l) - r(i, l) * diagonal) + r(i, l) * m(i, k);
    });
    m(i, k) -= r(i, k) * diagonal;
  });
}

}  // namespace

bool SchurComplement::factor_blocks(const Quadratic& model) {
  const std::span<const std::size_t> order(order_.data(), order_.size());
  const nestim_pattern pattern = pattern_among(model.pattern, order, kept_);
  matrix_.resize(packed_length(pattern, 1));
  shape_ = {nullptr, pattern, 1};
  const ArrowView root = matrix();
  select_packed_root(model.packed_root(), model.pattern, order, root);

  // A dependent column spoils the pivots after it, but only those of its block and the border.
  const std::size_t known = dependent_.size();
  std::size_t next = 0;  // the first position that is beyond the block of the last such
  std::size_t left = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool is_judged = i < kept_ && (i < root.banded ? i >= next : dependent_.size() == known);
    if (is_judged && has_lost_pivot(root, i)) {
      dependent_.push_back(order_[i]);
      next = i + root.width;
    } else {
      // One that is passed over may be dependent too, and those after it cannot yet be judged.
      if (i < next && i < root.banded && has_lost_pivot(root, i)) next = i + root.width;
      order_[left++] = order_[i];
    }
  }
  kept_ -= order.size() - left;
  order_.resize(left);
  return dependent_.size() == known;
}

// As for a dense root: the middle factor has the same blocks.
double SchurComplement::exact_step_on_blocks(const Quadratic& model, double* result) {
  const ArrowView root = matrix();
  correction_.resize(matrix_.size());
  ArrowView middle = root;
  middle.data = correction_.data();
  const HessianView remainder = model.hessian_matrix();
  for (std::size_t i = 0; i < kept_; ++i)
    each_column(middle, i, i, kept_,
                [&](std::size_t j) { middle(i, j) = remainder(order_[i], order_[j]); });
  for (std::size_t i = 0; i < kept_; ++i) divide_by_root_at(middle, root, i, kept_);
  for (std::size_t i = 0; i < kept_; ++i) {
    middle(i, i) += 1;
    middle(i, kept_) = root(i, kept_);
  }
  if (!cholesky(middle, kept_, kept_ + 1)) return not_a_number;
  for (std::size_t i = 0; i < kept_; ++i) result[i] = -middle(i, kept_);
  const double gain = dot(result, result, kept_) / 2;
  solve_upper(middle, kept_, result);
  solve_upper(root, kept_, result);
  return gain;
}

Vector SchurComplement::variances() const {
  Vector result(kept_);
  if (shape_.banded == 0) {
    const Vector whole = inverse();
    for (std::size_t i = 0; i < kept_; ++i) result[i] = whole[i * (kept_ + 1)];
    return result;
  }
  std::vector<double> values = inverse_of_packed(matrix(), kept_);
  ArrowView rows = shape_;
  rows.data = values.data();
  for (std::size_t i = 0; i < kept_; ++i)
    each_column(rows, i, i, kept_, [&](std::size_t j) { result[i] += rows(i, j) * rows(i, j); });
  return result;
}

}  // namespace nestim
