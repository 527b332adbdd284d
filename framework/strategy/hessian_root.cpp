#include <algorithm>
#include <cmath>

#include <nestim/strategy/hessian_root.hpp>

namespace nestim {

HessianRoot::HessianRoot(const Model& model, Gradient gradient_at)
    : model_(model), gradient_at_(std::move(gradient_at)) {
  for (auto* list : {&from_axes_, &diagonal_, &valley_, &theta_, &bend_, &behind_})
    list->resize(model.size());
}

// Cholesky's method, as H = R' signs R.
void HessianRoot::factor(const Point& point, Local& local) {
  const std::size_t size = local.size;
  const MatrixView root = local.root_matrix();
  const MatrixView hessian{local.hessian.data(), size};
  std::ranges::fill(local.root, 0);
  rounding_ = 0;
  for (const std::size_t i : model_.free()) {
    for (const std::size_t j : model_.free())
      if (j >= i) root(i, j) = hessian(i, j);
    // Searches see the curvature in u, which on a logarithmic axis has this part too.
    from_axes_[i] = point.axis(i).logarithmic ? local.gradient[i] / point.slope(i) : 0;
    diagonal_[i] = std::abs(root(i, i) += from_axes_[i]);
    if (!model_.parameter(i).argument)
      rounding_ += 2 * epsilon * std::abs(point.theta()[i]) * std::sqrt(diagonal_[i]);
  }
  std::ranges::fill(local.hessian, 0);
  for (std::size_t i = 0; i < size; ++i) {
    if (std::abs(root(i, i)) < lost_pivot * diagonal_[i])
      measure_row(point, root, i, epsilon * diagonal_[i]);
    eliminate(local, i);
  }
}

void HessianRoot::eliminate(Local& local, std::size_t i) const {
  const std::size_t size = local.size;
  const MatrixView root = local.root_matrix();
  const MatrixView hessian{local.hessian.data(), size};
  const double sign = root(i, i) < 0 ? -1 : 1;
  const double scale = root(i, i) == 0 ? 0 : sign / std::sqrt(std::abs(root(i, i)));
  for (std::size_t j = i; j < size; ++j) root(i, j) *= scale;
  for (std::size_t k = i; k < size; ++k) {
    for (std::size_t j = k; root(i, k) != 0 && j < size; ++j) {
      if (k > i) root(k, j) -= sign * root(i, k) * root(i, j);
      if (sign < 0) hessian(j, k) = hessian(k, j) -= 2 * root(i, k) * root(i, j);
    }
  }
  hessian(i, i) -= from_axes_[i];
  double slope = local.gradient[i];
  for (std::size_t k = 0; k < i; ++k) slope -= root(k, i) * root(k, size);
  root(i, size) = std::abs(scale) * slope;
}

// The valley is the way that the coefficients before this one follow it. A step along it should
// raise the criterion by well over its rounding error and well under 1.
void HessianRoot::measure_row(const Point& point, MatrixView root, std::size_t row, double noise) {
  constexpr int most_tries = 4;
  constexpr double wanted_root_of_rise = 0.02;
  const std::size_t size = model_.size();
  std::ranges::fill(valley_, 0);
  valley_[row] = 1;
  for (std::size_t i = row; i-- > 0;)
    if (root(i, i) != 0) valley_[i] = -dot(root.row(i) + i, &valley_[i], size - i) / root(i, i);

  double step = wanted_root_of_rise / std::sqrt(std::max(std::abs(root(row, row)), noise));
  for (int tries = 0; tries < most_tries && bend_along_valley(point, step); ++tries) {
    for (std::size_t i = 0; i < row; ++i) {
      const double share = root(i, i) == 0 ? 0 : bend_[i] / root(i, i);
      for (std::size_t j = i + 1; j < size; ++j) bend_[j] -= share * root(i, j);
    }
    for (const std::size_t j : model_.free())
      if (j >= row) root(row, j) = bend_[j];
    const double shortfall = wanted_root_of_rise / (step * std::sqrt(std::abs(bend_[row])));
    if (shortfall > 0.3 && shortfall < 3) return;
    step *= std::min(shortfall, 1e3);
  }
}

bool HessianRoot::bend_along_valley(const Point& point, double step) {
  for (const double side : {-1.0, 1.0}) {
    for (std::size_t i = 0; i < theta_.size(); ++i)
      theta_[i] = point.theta()[i] + side * step * valley_[i];
    if (!gradient_at_(theta_.data(), side < 0 ? behind_ : bend_)) return false;
  }
  for (std::size_t i = 0; i < bend_.size(); ++i)
    bend_[i] = (bend_[i] - behind_[i]) / (2 * step) + from_axes_[i] * valley_[i];
  return true;
}

}  // namespace nestim
