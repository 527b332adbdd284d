// Two doubles at a time, which every CPU can. The framework is built without vectorization.
#pragma once

#include <cstddef>
#include <cstring>

namespace nestim {

using TwoRows [[gnu::vector_size(2 * sizeof(double))]] = double;

inline TwoRows two_rows_at(const double* values) {
  TwoRows rows;
  std::memcpy(&rows, values, sizeof(rows));
  return rows;
}

// Sets each of `count` results to term(at), where at(column) reads the same rows of a column.
template <class Term>
void write_rows(double* results, std::size_t count, Term term) {
  std::size_t row = 0;
#pragma GCC unroll 4
  for (; row < (count & ~std::size_t{1}); row += 2) {
    const TwoRows rows = term([=](const double* column) { return two_rows_at(column + row); });
    std::memcpy(results + row, &rows, sizeof(rows));
  }
  if (row < count) results[row] = term([=](const double* column) { return column[row]; });
}

}  // namespace nestim
