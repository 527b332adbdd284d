#include <algorithm>
#include <limits>
#include <utility>

#include <nestim/optimize/schur.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/sdk/unrolled.hpp>

namespace nestim {

// The share of a column that the rotations of a QR factorisation can leave as rounding error.
constexpr double root_noise = 2e-13;

void SchurComplement::run(const Quadratic& model, std::span<const std::size_t> inner,
                          std::span<const std::size_t> outer) {
  order_.assign(inner.begin(), inner.end());
  for (const std::size_t variable : outer) order_.push_back(variable);
  row_.resize(order_.size() + 1);
  kept_ = inner.size();
  dependent_.clear();
  from_root_ = model.has_root();
  const auto factor = [&](std::size_t size) {
    if (from_root_)
      return model.pattern.banded > 0 ? factor_blocks(model) : factor_root(model, size);
    return specialized([&](nestim_pattern whole) { return factor_hessian(model, whole, size); },
                       model.pattern);
  };
  while (!unrolled(order_.size(), factor)) {
  }
  const MatrixView rows = dense();
  double sum = 0;
  for (std::size_t i = 0; i < kept_; ++i)
    sum += rows(i, rows.stride - 1) * rows(i, rows.stride - 1);
  gain_ = sum / 2;
}

inline ArrowView SchurComplement::lay_out(const nestim_pattern& pattern) {
  matrix_.resize(packed_length(pattern, 1));
  shape_ = {nullptr, pattern, 1};
  return matrix();
}

[[gnu::noinline]] void SchurComplement::drop(std::size_t position) {
  dependent_.push_back(order_[position]);
  std::shift_left(order_.begin() + position, order_.end(), 1);
  order_.resize(order_.size() - 1);
  --kept_;
}

inline bool SchurComplement::factor_root(const Quadratic& model, std::size_t size) {
  const MatrixView root{lay_out(dense_pattern(size)).data, size + 1};
  select_root(model.root_matrix(), model.size, {order_.data(), size}, root, row_.data());
  for (std::size_t i = 0; i < std::min(kept_, size); ++i) {
    if (!is_dependent(root, i)) continue;
    drop(i);
    return false;
  }
  return true;
}

inline bool SchurComplement::factor_hessian(const Quadratic& model, const nestim_pattern& whole,
                                            std::size_t size) {
  const HessianView hessian = model.hessian_matrix(whole);
  const ArrowView a = lay_out(pattern_among(whole, {order_.data(), size}, kept_));
  for (std::size_t i = 0; i < size; ++i) {
    each_column(a, i, i, size, [&](std::size_t j) { a(i, j) = hessian(order_[i], order_[j]); });
    a(i, size) = model.gradient[order_[i]];
    row_[i] = a(i, i);
  }
  constexpr std::size_t dropped = std::numeric_limits<std::size_t>::max();
  std::size_t lost = 0;
  for (std::size_t i = 0; i < std::min(kept_, size); ++i) {
    if (a(i, i) > 4 * epsilon * std::abs(row_[i])) {
      cholesky_step(a, i, size, size + 1);
    } else if (i < a.banded) {
      // Any number of blocks may have such, and so all go at once.
      dependent_.push_back(std::exchange(order_[i], dropped));
      ++lost;
    } else {
      if (lost > 0) break;
      drop(i);
      return false;
    }
  }
  if (lost == 0) return true;
  order_.resize(static_cast<std::size_t>(std::remove(order_.begin(), order_.end(), dropped) -
                                         order_.begin()));
  kept_ -= lost;
  return false;
}

void SchurComplement::solve_against(std::size_t column, double* result) const {
  const auto solve = [&](auto r, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) result[i] = -r(i, column);
    solve_upper(r, size, result);
  };
  if (shape_.banded > 0) return solve(matrix(), kept_);
  unrolled(kept_, [&](std::size_t size) { solve(dense(), size); });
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
      const double noise = root_noise * (shape_.banded > 0 ? column_norm(matrix(), kept_ + j)
                                                           : column_norm(dense(), kept_ + j));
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
  const auto invert = [&](auto r, std::size_t size) {
    const MatrixView inverse{result.data(), size};
    for (std::size_t i = size; i-- > 0;) {
      each_column(r, i, i + 1, size, [&](std::size_t k) {
        const double share = r(i, k) / r(i, i);
        for (std::size_t j = i + 1; share != 0 && j < size; ++j)
          inverse(i, j) -= share * inverse(k, j);
      });
      inverse(i, i) = (1 / r(i, i) - dot(r, i, i + 1, size, inverse.row(i))) / r(i, i);
      for (std::size_t j = i + 1; j < size; ++j) inverse(j, i) = inverse(i, j);
    }
  };
  if (shape_.banded > 0) {
    invert(matrix(), kept_);
  } else {
    unrolled(kept_, [&](std::size_t size) { invert(dense(), size); });
  }
  return result;
}

std::vector<std::size_t> SchurComplement::moving_with(const Quadratic& model, std::size_t variable,
                                                      std::span<const std::size_t> inner) {
  // Without curvature of its own, what ties it to the others is rounding.
  if (model.curvature(variable) == 0) return {variable};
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

double SchurComplement::exact_step(const Quadratic& model, double* result) {
  if (model.pattern.banded > 0) return exact_step_on_blocks(model, result);
  correction_.resize(kept_ * (kept_ + 1));
  return unrolled(kept_, [&](std::size_t size) { return exact_step(model, size, result); });
}

// The Hessian is R'R + S = R' (I + R'^-1 S R^-1) R. The middle factor is near the identity however
// ill-conditioned R is.
inline double SchurComplement::exact_step(const Quadratic& model, std::size_t size,
                                          double* result) {
  const MatrixView middle{correction_.data(), size + 1};
  const MatrixView root = dense();
  // By whole rows, whose entries do not wait for each other.
  const auto divide_by_transposed_root = [&] {
    for (std::size_t i = 0; i < size; ++i) {
      const double inverse = 1 / root(i, i);
      for (double& entry : std::span(middle.row(i), size)) entry *= inverse;
      for (std::size_t k = i + 1; k < size; ++k)
        if (const double share = root(i, k); share != 0)
          for (std::size_t j = 0; j < size; ++j) middle(k, j) -= share * middle(i, j);
    }
  };
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < size; ++j)
      middle(i, j) = model.hessian[order_[i] * model.size + order_[j]];
  divide_by_transposed_root();
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < i; ++j) std::swap(middle(i, j), middle(j, i));
  divide_by_transposed_root();
  for (std::size_t i = 0; i < size; ++i) {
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
