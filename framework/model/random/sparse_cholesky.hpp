// Cholesky's factor of symmetric matrices that share one sparse pattern.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace nestim {

class SparseCholesky {
 public:
  struct Entry {
    std::uint32_t row, column;
  };
  // The factor and its inverse then take about 2 GB.
  static constexpr std::size_t most_values = 100'000'000;

  SparseCholesky();
  ~SparseCholesky();

  // The entries are the whole diagonal, and one of each pair off it. False if the factor would fill
  // in to more than most_values.
  bool analyze(std::size_t size, std::span<const Entry> entries);
  // About the multiplications that a factor takes.
  double cost() const;
  // With a value for each entry. False if the matrix is not positive definite.
  bool factor(std::span<const double> values);

  // All that solve() reads of a factor. Another with the same pattern may take it over.
  std::vector<double>& values();
  double log_determinant() const;
  void solve(std::span<double> x);
  // The inverse, at the entries alone.
  void invert(std::span<double> values);

 private:
  class Factor;
  std::unique_ptr<Factor> factor_;
};

}  // namespace nestim
