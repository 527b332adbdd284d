#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/dense.hpp>

namespace nestim {

inline constexpr unsigned with_hessian = NESTIM_GRADIENT | NESTIM_HESSIAN;
inline constexpr unsigned with_root = NESTIM_GRADIENT | NESTIM_ROOT;

// A pivot that is a smaller share of its diagonal entry has lost half of its digits in a Hessian.
inline constexpr double lost_pivot = 1e-8;

// The quadratic model of a function about one point: nestim_evaluation with memory of its own.
struct Quadratic {
  Quadratic() = default;
  Quadratic(std::size_t variables, bool may_have_root) { resize(variables, may_have_root); }

  void resize(std::size_t variables, bool may_have_root) {
    size = variables;
    filled = 0;
    gradient.resize(size);
    hessian.resize(size * size);
    root.resize(may_have_root ? size * (size + 1) : 0);
  }

  // Beside a root, `hessian` holds only a remainder, and so cannot stand in for the whole.
  bool covers(unsigned wanted) const {
    return (wanted & ~filled) == 0 && (wanted != with_hessian || filled == with_hessian);
  }
  bool has_root() const { return (filled & NESTIM_ROOT) != 0; }
  bool has_curvature() const { return (filled & (NESTIM_HESSIAN | NESTIM_ROOT)) != 0; }

  // The diagonal of the Hessian, or with a root of R'R.
  double curvature(std::size_t variable) const {
    if (has_root()) return std::pow(column_norm(root_matrix(), variable), 2);
    return hessian[variable * (size + 1)];
  }
  MatrixView root_matrix() const { return {const_cast<double*>(root.data()), size + 1}; }

  std::size_t size = 0;
  unsigned filled = 0;  // which derivatives
  double value = 0, rounding = 0;
  std::vector<double> gradient, hessian, root;
};

}  // namespace nestim
