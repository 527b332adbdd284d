#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <nestim/sdk/arrow.hpp>

namespace nestim {

inline constexpr unsigned with_hessian = NESTIM_GRADIENT | NESTIM_HESSIAN;
inline constexpr unsigned with_root = NESTIM_GRADIENT | NESTIM_ROOT;

// A pivot that is a smaller share of its diagonal entry has lost half of its digits in a Hessian.
inline constexpr double lost_pivot = 1e-8;

// As for a dense root. The column is given by its place.
double column_norm(const ArrowView& root, std::size_t column);

// The quadratic model of a function about one point: nestim_evaluation with memory of its own.
struct Quadratic {
  Quadratic() = default;
  Quadratic(std::size_t variables, bool may_have_root) {
    resize(dense_pattern(variables), may_have_root);
  }

  void resize(const nestim_pattern& packing, bool may_have_root) {
    pattern = packing;
    size = pattern.banded + pattern.border;
    filled = 0;
    gradient.resize(size);
    hessian.resize(packed_length(pattern));
    root.resize(may_have_root ? packed_length(pattern, 1) : 0);
  }

  // Zeros in this memory, for a function to add to.
  nestim_evaluation start(unsigned wanted) {
    filled = wanted;
    if (wanted & NESTIM_GRADIENT) std::ranges::fill(gradient, 0);
    if (wanted & NESTIM_HESSIAN) std::ranges::fill(hessian, 0);
    return {.size = sizeof(nestim_evaluation),
            .wanted = wanted,
            .gradient = gradient.data(),
            .hessian = hessian.data(),
            .root = root.data(),
            .pattern = pattern.banded > 0 ? &pattern : nullptr};
  }

  // Beside a root, `hessian` holds only a remainder, and so cannot stand in for the whole.
  bool covers(unsigned wanted) const {
    return (wanted & ~filled) == 0 && (wanted != with_hessian || filled == with_hessian);
  }
  bool has_root() const { return (filled & NESTIM_ROOT) != 0; }
  bool has_curvature() const { return (filled & (NESTIM_HESSIAN | NESTIM_ROOT)) != 0; }

  // The diagonal of the Hessian, or with a root of R'R.
  double curvature(std::size_t variable) const {
    if (has_root())
      return std::pow(pattern.banded == 0 ? column_norm(root_matrix(), variable)
                                          : column_norm(packed_root(), place_in(pattern, variable)),
                      2);
    return pattern.banded == 0 ? hessian[variable * (size + 1)]
                               : hessian_matrix()(variable, variable);
  }
  // The argument is `pattern`, as specialized() hands it on.
  HessianView hessian_matrix(const nestim_pattern& packing) const {
    return {const_cast<double*>(hessian.data()), packing};
  }
  HessianView hessian_matrix() const { return hessian_matrix(pattern); }
  // A root is triangular in the order of the places. The first view serves only a dense pattern.
  MatrixView root_matrix() const { return {const_cast<double*>(root.data()), size + 1}; }
  ArrowView packed_root() const { return {const_cast<double*>(root.data()), pattern, 1}; }

  std::size_t size = 0;
  nestim_pattern pattern = dense_pattern(0);  // of `hessian` and `root`
  unsigned filled = 0;                        // which derivatives
  double value = 0, rounding = 0;
  std::vector<double> gradient, hessian, root;
};

}  // namespace nestim
