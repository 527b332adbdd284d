// Triangular factors of the matrices that a search meets at every step. These routines work in the
// caller's memory and skip zeros. Those that take any Matrix also serve the ArrowView of arrow.hpp.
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
  // Calls body(from, to) for each run of a row's columns, from `first` up to `last`, that is stored
  // side by side.
  template <class Body>
  static void each_run(std::size_t /*row*/, std::size_t first, std::size_t last, Body body) {
    body(first, last);
  }
};

// Calls body(column) for each of those columns of row i.
template <class Matrix, class Body>
void each_column(const Matrix& a, std::size_t i, std::size_t first, std::size_t last, Body body) {
  a.each_run(i, first, last, [&](std::size_t from, std::size_t to) {
    for (std::size_t column = from; column < to; ++column) body(column);
  });
}

inline double dot(const double* a, const double* b, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Some columns of a row, times the same entries of x.
template <class Matrix>
double dot(const Matrix& a, std::size_t row, std::size_t first, std::size_t last, const double* x) {
  double sum = 0;
  each_column(a, row, first, last, [&](std::size_t j) { sum += a(row, j) * x[j]; });
  return sum;
}

// Whether a sum of squares has neither overflowed nor lost terms to underflow.
inline bool is_sound(double squares) { return squares > 1e-280 && squares < 1e280; }

// Step `pivot` of Cholesky's A = R'R, in place on the upper triangle. Columns beyond the square
// are carried along as right-hand sides. The pivot must be positive.
template <class Matrix = MatrixView>
inline void cholesky_step(Matrix a, std::size_t pivot, std::size_t rows, std::size_t columns) {
  a(pivot, pivot) = std::sqrt(a(pivot, pivot));
  const double inverse = 1 / a(pivot, pivot);
  each_column(a, pivot, pivot + 1, columns, [&](std::size_t j) { a(pivot, j) *= inverse; });
  each_column(a, pivot, pivot + 1, rows, [&](std::size_t i) {
    const double factor = a(pivot, i);
    if (factor == 0) return;
    a.each_run(pivot, i, columns, [&](std::size_t from, std::size_t to) {
      const double* const top = &a(pivot, from);
      double* const below = &a(i, from);
      for (std::size_t k = 0; k < to - from; ++k) below[k] -= factor * top[k];
    });
  });
}

// False if the matrix is not positive definite.
template <class Matrix = MatrixView>
bool cholesky(Matrix a, std::size_t rows, std::size_t columns) {
  for (std::size_t pivot = 0; pivot < rows; ++pivot) {
    if (!(a(pivot, pivot) > 0)) return false;
    cholesky_step(a, pivot, rows, columns);
  }
  return true;
}

// x = R^-1 x
template <class Matrix = MatrixView>
inline void solve_upper(Matrix r, std::size_t size, double* x) {
  for (std::size_t i = size; i-- > 0;) x[i] = (x[i] - dot(r, i, i + 1, size, x)) / r(i, i);
}

// x = R'^-1 x
template <class Matrix = MatrixView>
inline void solve_upper_transposed(Matrix r, std::size_t size, double* x) {
  for (std::size_t i = 0; i < size; ++i) {
    if (x[i] == 0) continue;
    x[i] /= r(i, i);
    each_column(r, i, i + 1, size, [&](std::size_t j) { x[j] -= x[i] * r(i, j); });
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
