#include <nestim/optimize/schur.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// The share of a column that the rotations of a QR factorisation can leave as rounding error.
constexpr double root_noise = 2e-13;

void SchurComplement::run(const Quadratic& model, std::span<const std::size_t> inner,
                          std::span<const std::size_t> outer) {
  order_.clear();
  for (const std::size_t variable : inner) order_.push_back(variable);
  for (const std::size_t variable : outer) order_.push_back(variable);
  row_.resize(order_.size() + 1);
  kept_ = inner.size();
  dependent_.clear();
  from_root_ = model.has_root();
  const auto factor = [&](nestim_pattern whole) {
    const nestim_pattern part = pattern_among(whole, order_, kept_);
    pattern_ = part;
    matrix_.resize(packed_length(part, 1));
    return from_root_ ? factor_root(model)
                      : factor_hessian(model, model.hessian_matrix(whole), matrix(part));
  };
  while (!specialized(factor, model.pattern)) {
  }
}

void SchurComplement::drop(std::size_t position) {
  dependent_.push_back(order_[position]);
  order_.erase(order_.begin() + static_cast<std::ptrdiff_t>(position));
  --kept_;
}

bool SchurComplement::factor_root(const Quadratic& model) {
  select_root(model.root_matrix(), model.size, order_, dense(), row_.data());
  for (std::size_t i = 0; i < kept_; ++i) {
    if (!is_dependent(dense(), i)) continue;
    drop(i);
    return false;
  }
  return true;
}

bool SchurComplement::factor_hessian(const Quadratic& model, HessianView hessian, ArrowView a) {
  const std::size_t size = order_.size();
  for (std::size_t i = 0; i < size; ++i) {
    each_column(a, i, i, size, [&](std::size_t j) { a(i, j) = hessian(order_[i], order_[j]); });
    a(i, size) = model.gradient[order_[i]];
    row_[i] = a(i, i);
  }
  for (std::size_t i = 0; i < kept_; ++i) {
    if (!(a(i, i) > 4 * epsilon * std::abs(row_[i]))) {
      drop(i);
      return false;
    }
    cholesky_step(a, i, size, size + 1);
  }
  return true;
}

double SchurComplement::gain() const {
  double sum = 0;
  const MatrixView rows = dense();
  for (std::size_t i = 0; i < kept_; ++i)
    sum += rows(i, rows.stride - 1) * rows(i, rows.stride - 1);
  return sum / 2;
}

void SchurComplement::solve_against(std::size_t column, double* result) const {
  const auto solve = [&](auto r) {
    for (std::size_t i = 0; i < kept_; ++i) result[i] = -r(i, column);
    solve_upper(r, kept_, result);
  };
  pattern_.banded > 0 ? solve(matrix()) : solve(dense());
}

void SchurComplement::reduce(Quadratic& result) const {
  const std::size_t size = result.size;
  const MatrixView rest{&matrix()(kept_, kept_), matrix().stride};
  result.filled = from_root_ ? with_root : with_hessian;
  if (from_root_) {
    std::ranges::fill(result.gradient, 0);
    const MatrixView root = result.root_matrix();
    for (std::size_t j = 0; j < size; ++j) {
      // What is left of a column that the inner ones explain is noise, and would pass for a slope.
      const double noise = root_noise * column_norm(dense(), kept_ + j);
      for (std::size_t i = 0; i < size; ++i) {
        root(i, j) = std::abs(rest(i, j)) > noise ? rest(i, j) : 0;
        result.gradient[j] += root(i, j) * rest(i, size);
      }
      root(j, size) = rest(j, size);
    }
    return;
  }
  for (std::size_t i = 0; i < size; ++i) {
    result.gradient[i] = rest(i, size);
    for (std::size_t j = i; j < size; ++j)
      result.hessian[i * size + j] = result.hessian[j * size + i] = rest(i, j);
  }
}

Vector SchurComplement::conjugate_direction(std::size_t position) const {
  Vector result(kept_);
  result[position] = 1;
  solve_upper(matrix(), kept_, result.data());
  return result;
}

Vector SchurComplement::inverse_of_root() const {
  Vector result(kept_ * kept_);
  for (std::size_t i = 0; i < kept_; ++i) {
    double* const row = &result[i * kept_];
    row[i] = 1;
    solve_upper_transposed(matrix(), kept_, row);
  }
  return result;
}

// Takahashi's recurrence, from the last row up, which has no work where R has zeros.
Vector SchurComplement::inverse() const {
  Vector result(kept_ * kept_);
  const ArrowView r = matrix();
  const MatrixView inverse{result.data(), kept_};
  for (std::size_t i = kept_; i-- > 0;) {
    each_column(r, i, i + 1, kept_, [&](std::size_t k) {
      const double share = r(i, k) / r(i, i);
      for (std::size_t j = i + 1; share != 0 && j < kept_; ++j)
        inverse(i, j) -= share * inverse(k, j);
    });
    inverse(i, i) = (1 / r(i, i) - dot(r, i, i + 1, kept_, inverse.row(i))) / r(i, i);
    for (std::size_t j = i + 1; j < kept_; ++j) inverse(j, i) = inverse(i, j);
  }
  return result;
}

std::vector<std::size_t> SchurComplement::moving_with(const Quadratic& model, std::size_t variable,
                                                      std::span<const std::size_t> inner) {
  run(model, inner, {&variable, 1});
  std::vector<double> follows(inner.size());
  sensitivity(0, follows.data());
  std::vector<std::size_t> moving{variable};
  for (std::size_t i = 0; i < kept_; ++i) {
    const double effect = follows[i] * follows[i] * model.curvature(order_[i]);
    if (effect > lost_pivot * std::abs(model.curvature(variable))) moving.push_back(order_[i]);
  }
  return moving;
}

// The Hessian is R'R + S = R' (I + R'^-1 S R^-1) R. The middle factor is near the identity however
// ill-conditioned R is.
double SchurComplement::exact_step(const Quadratic& model, double* result) {
  const std::size_t size = kept_;
  correction_.resize(size * (size + 1));
  const MatrixView middle{correction_.data(), size + 1};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      middle(i, j) = model.hessian[order_[i] * model.size + order_[j]];
    solve_upper_transposed(dense(), size, middle.row(i));
  }
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < i; ++j) std::swap(middle(i, j), middle(j, i));
  for (std::size_t i = 0; i < size; ++i) {
    solve_upper_transposed(dense(), size, middle.row(i));
    middle(i, i) += 1;
    middle(i, size) = dense()(i, size);
  }
  if (!cholesky(middle, size, size + 1)) return not_a_number;
  for (std::size_t i = 0; i < size; ++i) result[i] = -middle(i, size);
  const double gain = dot(result, result, size) / 2;
  solve_upper(middle, size, result);
  solve_upper(dense(), size, result);
  return gain;
}

}  // namespace nestim
