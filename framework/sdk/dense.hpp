// Triangular factors of the small matrices that a search meets at every step. These routines
// work in the caller's memory and skip zeros, so that a parameter per level stays cheap.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace nestim {

// A matrix stored by rows in memory that someone else owns.
struct MatrixView {
  double* data;
  std::size_t stride;

  double& operator()(std::size_t row, std::size_t column) const {
    return data[row * stride + column];
  }
  double* row(std::size_t index) const { return data + index * stride; }
};

inline double dot(const double* a, const double* b, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Whether a sum of squares has neither overflowed nor lost terms to underflow.
inline bool is_sound(double squares) { return squares > 1e-280 && squares < 1e280; }

// Step `pivot` of Cholesky's A = R'R, in place on the upper triangle. Columns beyond the square
// are carried along as right-hand sides. The pivot must be positive.
inline void cholesky_step(MatrixView a, std::size_t pivot, std::size_t rows, std::size_t columns) {
  double* const top = a.row(pivot);
  top[pivot] = std::sqrt(top[pivot]);
  const double inverse = 1 / top[pivot];
  for (std::size_t j = pivot + 1; j < columns; ++j) top[j] *= inverse;
  for (std::size_t i = pivot + 1; i < rows; ++i) {
    const double factor = top[i];
    if (factor == 0) continue;
    for (std::size_t j = i; j < columns; ++j) a(i, j) -= factor * top[j];
  }
}

// False if the matrix is not positive definite.
inline bool cholesky(MatrixView a, std::size_t rows, std::size_t columns) {
  for (std::size_t pivot = 0; pivot < rows; ++pivot) {
    if (!(a(pivot, pivot) > 0)) return false;
    cholesky_step(a, pivot, rows, columns);
  }
  return true;
}

// x = R^-1 x
inline void solve_upper(MatrixView r, std::size_t size, double* x) {
  for (std::size_t i = size; i-- > 0;)
    x[i] = (x[i] - dot(r.row(i) + i + 1, x + i + 1, size - i - 1)) / r(i, i);
}

// x = R'^-1 x
inline void solve_upper_transposed(MatrixView r, std::size_t size, double* x) {
  for (std::size_t i = 0; i < size; ++i) {
    if (x[i] == 0) continue;
    x[i] /= r(i, i);
    for (std::size_t j = i + 1; j < size; ++j) x[j] -= x[i] * r(i, j);
  }
}

// Makes [R z] the root of a least-squares problem with one more row, by Givens rotations.
// The row, of size + 1 values, is used up.
inline void fold_row(MatrixView root, std::size_t size, double* row) {
  for (std::size_t i = 0; i < size; ++i) {
    if (row[i] == 0) continue;
    double* const top = root.row(i);
    if (top[i] == 0) {
      std::copy(row + i, row + size + 1, top + i);
      return;
    }
    const double squares = top[i] * top[i] + row[i] * row[i];
    const double length = is_sound(squares) ? std::sqrt(squares) : std::hypot(top[i], row[i]);
    const double cosine = top[i] / length;
    const double sine = row[i] / length;
    top[i] = length;
    for (std::size_t j = i + 1; j <= size; ++j) {
      const double above = top[j];
      top[j] = cosine * above + sine * row[j];
      row[j] = cosine * row[j] - sine * above;
    }
  }
}

// The root of the same problem in only the `chosen` variables, in that order.
inline void select_root(MatrixView from, std::size_t size, std::span<const std::size_t> chosen,
                        MatrixView to, double* scratch) {
  const std::size_t count = chosen.size();
  const auto take_row = [&](std::size_t i, double* row) {
    for (std::size_t j = 0; j < count; ++j) row[j] = chosen[j] < i ? 0 : from(i, chosen[j]);
    row[count] = from(i, size);
  };
  // Rows of leading variables that keep their places need no rotation.
  std::size_t kept = 0;
  for (; kept < count && chosen[kept] == kept && from(kept, kept) != 0; ++kept)
    take_row(kept, to.row(kept));
  if (kept == count) return;
  for (std::size_t i = kept; i < count; ++i) std::fill_n(to.row(i), count + 1, 0.0);
  for (std::size_t i = kept; i < size; ++i) {
    take_row(i, scratch);
    fold_row(to, count, scratch);
  }
}

// The length of a column of the Jacobian, from its root.
inline double column_norm(MatrixView root, std::size_t column) {
  double sum = 0;
  for (std::size_t i = 0; i <= column; ++i) sum += root(i, column) * root(i, column);
  if (is_sound(sum)) return std::sqrt(sum);
  double length = 0;
  for (std::size_t i = 0; i <= column; ++i)
    if (root(i, column) != 0) length = std::hypot(length, root(i, column));
  return length;
}

// Whether a column of the Jacobian is, to rounding error, a combination of those before it.
inline bool is_dependent(MatrixView root, std::size_t column) {
  return !(std::abs(root(column, column)) > 2e-13 * column_norm(root, column));
}

}  // namespace nestim
