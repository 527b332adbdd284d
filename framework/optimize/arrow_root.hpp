// Triangular roots [R z] with a block-arrow pattern. No row of their problem touches two blocks, so
// rotations fill none of the zeros, and the work on a row does not grow with the number of blocks.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

// Folds rows into a root of any pattern, as fold_row does into a dense one.
class RowFolder {
 public:
  explicit RowFolder(const ArrowView& root) : root_(root), row_(root.stride) {}

  // An entry of the next row.
  void set(std::size_t place, double value);
  void fold(double residual);

 private:
  bool fold_band();

  ArrowView root_;
  std::vector<double> row_;  // stored as a row of the root is
  std::vector<std::pair<std::size_t, double>> in_band_;
};

// The root of the same problem in only the `chosen` variables, in that order. `to` must have the
// pattern among those, or be dense.
void select_packed_root(const ArrowView& from, const nestim_pattern& pattern,
                        std::span<const std::size_t> chosen, const ArrowView& to);

// The dense root of the first `count` variables.
void unpack_root(const ArrowView& from, const nestim_pattern& pattern, std::size_t count,
                 double* to);

// As is_dependent.
bool has_lost_pivot(const ArrowView& root, std::size_t column);

// The inverse of the first `size` rows and columns, which has the same zeros and is stored alike.
std::vector<double> inverse_of_packed(const ArrowView& root, std::size_t size);

}  // namespace nestim
