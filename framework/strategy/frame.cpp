#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/strategy/frame.hpp>

namespace nestim {

void Frame::lay(const Local& local, std::span<const std::size_t> coefficients, const Point& point,
                double units) {
  coefficients_ = coefficients;
  const std::size_t size = coefficients.size();
  order_.resize(size);
  std::iota(order_.begin(), order_.end(), 0);
  const auto with_ends = std::ranges::stable_partition(order_, [&](std::size_t i) {
    const Axis& axis = point.axis(coefficients[i]);
    return std::isinf(axis.lower.u) && std::isinf(axis.upper.u) && local.curvature(i) > 0;
  });
  followers_ = size - with_ends.size();
  root_.resize(size * (size + 1));
  row_.resize(size + 1);
  const MatrixView root{root_.data(), size + 1};
  select_root(local.root_matrix(), local.size, order_, root, row_.data());

  basis_.assign(size * size, 0);
  u_.resize(size);
  x_.resize(size);
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t variable = order_[k];
    if (root(k, k) == 0) root(k, k) = std::sqrt(units);
    const bool keeps_scale = point.axis(coefficients[variable]).logarithmic;
    const double scale =
        keeps_scale ? 1 : std::exp2(std::round(std::log2(std::sqrt(units) / std::abs(root(k, k)))));
    const std::size_t before = std::min(k, followers_);
    for (std::size_t i = 0; i < before; ++i) row_[i] = -scale * root(i, k);
    solve_upper(root, before, row_.data());
    for (std::size_t i = 0; i < before; ++i) basis_[order_[i] * size + variable] = row_[i];
    basis_[variable * (size + 1)] = scale;
    u_[variable] = point.u(coefficients[variable]);
    x_[variable] = k < followers_ ? 0 : u_[variable] / scale;
  }
}

void Frame::locate(const Point& point, double* x) const {
  for (std::size_t k = order_.size(); k-- > 0;) {
    const std::size_t i = order_[k];
    double u = point.u(coefficients_[i]) - (k < followers_ ? u_[i] : 0);
    for (const std::size_t j : std::span(order_).subspan(k + 1)) u -= at(i, j) * (x[j] - x_[j]);
    x[i] = u / at(i, i);
  }
}

void Frame::move(const double* x, Point& point) const {
  for (std::size_t k = 0; k < order_.size(); ++k) {
    const std::size_t i = order_[k];
    double moved = 0;
    for (const std::size_t j : std::span(order_).subspan(k)) moved += at(i, j) * (x[j] - x_[j]);
    point.move(coefficients_[i], k < followers_ ? u_[i] + moved : at(i, i) * x[i]);
  }
}

void Frame::pull_back(double* gradient) {
  const std::size_t size = order_.size();
  pulled_.assign(size, 0);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; gradient[i] != 0 && j < size; ++j) pulled_[j] += gradient[i] * at(i, j);
  std::ranges::copy(pulled_, gradient);
}

void Frame::present(const Local& local, double* gradient, MatrixView hessian) {
  const std::size_t size = order_.size();
  std::copy_n(local.gradient.begin(), size, gradient);
  pull_back(gradient);
  for (std::size_t i = 0; i < size; ++i) std::fill_n(hessian.row(i), size, 0.0);
  for (std::size_t k = 0; k < size; ++k) {
    std::copy_n(local.root_matrix().row(k), size, row_.begin());
    pull_back(row_.data());
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; row_[i] != 0 && j < size; ++j) hessian(i, j) += row_[i] * row_[j];
  }
}

}  // namespace nestim
