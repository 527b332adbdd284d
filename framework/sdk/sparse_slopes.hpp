// Gradients with few entries, and what they add to the dense curvature of an evaluation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <span>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/dense.hpp>

namespace nestim::detail {

struct SparseSlope {
  std::size_t index;
  double value;
};
using SparseSlopes = std::span<const SparseSlope>;

// Adds weight (a b' + b a').
inline void add_products(MatrixView hessian, double weight, SparseSlopes a, SparseSlopes b) {
  if (a.data() == b.data() && a.size() == b.size()) {
    for (const auto& [i, of_i] : a)
      for (const auto& [j, of_j] : a) hessian(i, j) += 2 * weight * (of_i * of_j);
    return;
  }
  for (const auto& [i, of_a] : a) {
    for (const auto& [j, of_b] : b) {
      const double term = weight * (of_a * of_b);
      hessian(i, j) += term;
      hessian(j, i) += term;
    }
  }
}

// The curvature of a squared residual that comes of its slopes: to the root if that is wanted, and
// otherwise to the Hessian. `row` is room for one more value than there are variables.
inline void add_gauss_newton(double residual, SparseSlopes slopes, std::span<double> row,
                             nestim_evaluation& total) {
  const std::size_t size = row.size() - 1;
  if (total.wanted & NESTIM_ROOT) {
    std::ranges::fill(row, 0);
    for (const auto& [i, slope] : slopes) row[i] = std::numbers::sqrt2 * slope;
    row[size] = std::numbers::sqrt2 * residual;
    fold_row({total.root, size + 1}, size, row.data());
  } else if (total.wanted & NESTIM_HESSIAN) {
    add_products({total.hessian, size}, 1, slopes, slopes);
  }
}

}  // namespace nestim::detail
