#pragma once

#include <cstddef>
#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/dense.hpp>

namespace nestim {

inline constexpr unsigned with_hessian = NESTIM_GRADIENT | NESTIM_HESSIAN;
inline constexpr unsigned with_root = NESTIM_GRADIENT | NESTIM_ROOT;
// A pivot that is a smaller share of its diagonal entry has lost half of its digits in a Hessian.
inline constexpr double lost_pivot = 1e-8;

// A function near one point: nestim_evaluation with memory of its own.
struct Local {
  Local() = default;
  Local(std::size_t variables, bool may_have_root)
      : size(variables),
        gradient(size),
        hessian(size * size),
        root(may_have_root ? size * (size + 1) : 0) {}

  // Beside a root, `hessian` holds only a remainder, and so cannot stand in for the whole.
  bool covers(unsigned wanted) const {
    return (wanted & ~held) == 0 && (wanted != with_hessian || held == with_hessian);
  }
  bool has_curvature() const { return (held & (NESTIM_HESSIAN | NESTIM_ROOT)) != 0; }
  // The diagonal of the Hessian, or with a root of R'R.
  double curvature(std::size_t variable) const {
    if (held & NESTIM_ROOT) return std::pow(column_norm(root_matrix(), variable), 2);
    return hessian[variable * (size + 1)];
  }
  MatrixView root_matrix() const { return {const_cast<double*>(root.data()), size + 1}; }

  std::size_t size = 0;
  unsigned held = 0;  // which derivatives are filled in
  double value = 0, rounding = 0;
  std::vector<double> gradient, hessian, root;
};

}  // namespace nestim
