#include <algorithm>

#include <nestim/optimize/hessian_root.hpp>

namespace nestim {
namespace {

// One step of Cholesky's method, as H = R' signs R.
void eliminate_row(Quadratic& model, std::size_t i) {
  const std::size_t size = model.size;
  const MatrixView root = model.root_matrix();
  const MatrixView remainder{model.hessian.data(), size};
  const double sign = root(i, i) < 0 ? -1 : 1;
  const double scale = root(i, i) == 0 ? 0 : sign / std::sqrt(std::abs(root(i, i)));
  for (std::size_t j = i; j < size; ++j) root(i, j) *= scale;
  for (std::size_t k = i; k < size; ++k) {
    for (std::size_t j = k; root(i, k) != 0 && j < size; ++j) {
      if (k > i) root(k, j) -= sign * root(i, k) * root(i, j);
      if (sign < 0) remainder(j, k) = remainder(k, j) -= 2 * root(i, k) * root(i, j);
    }
  }
  double slope = model.gradient[i];
  for (std::size_t k = 0; k < i; ++k) slope -= root(k, i) * root(k, size);
  root(i, size) = std::abs(scale) * slope;
}

// The Hessian times a direction, by central differences.
bool bend_along(const Vector& ridge, double length, const GradientBeside& gradient_beside,
                Vector& bend) {
  Vector step = ridge;
  Vector behind(ridge.size());
  for (double& entry : step) entry *= length;
  if (!gradient_beside(step, bend)) return false;
  for (double& entry : step) entry = -entry;
  if (!gradient_beside(step, behind)) return false;
  for (std::size_t i = 0; i < bend.size(); ++i) bend[i] = (bend[i] - behind[i]) / (2 * length);
  return true;
}

// The ridge is the way that the variables before this row follow its own.
void measure_row(MatrixView root, std::size_t size, std::size_t row, double noise,
                 const GradientBeside& gradient_beside) {
  // A step should raise the function by well over its rounding error, and well under 1.
  constexpr double wanted_root_of_rise = 0.02;
  // Its length is sought to within a factor of 3, in a few tries that each lengthen it only so far.
  constexpr double leeway = 3;
  constexpr int most_tries = 4;
  constexpr double most_growth = 1e3;

  Vector ridge(size);
  Vector bend(size);
  ridge[row] = 1;
  for (std::size_t i = row; i-- > 0;)
    if (root(i, i) != 0) ridge[i] = -dot(root.row(i) + i, &ridge[i], size - i) / root(i, i);

  double length = wanted_root_of_rise / std::sqrt(std::max(std::abs(root(row, row)), noise));
  for (int tries = 0; tries < most_tries && bend_along(ridge, length, gradient_beside, bend);
       ++tries) {
    for (std::size_t i = 0; i < row; ++i) {
      const double share = root(i, i) == 0 ? 0 : bend[i] / root(i, i);
      for (std::size_t j = i + 1; j < size; ++j) bend[j] -= share * root(i, j);
    }
    for (std::size_t j = row; j < size; ++j) root(row, j) = bend[j];
    const double shortfall = wanted_root_of_rise / (length * std::sqrt(std::abs(bend[row])));
    if (shortfall > 1 / leeway && shortfall < leeway) return;
    length *= std::min(shortfall, most_growth);
  }
}

}  // namespace

void factor_hessian(Quadratic& model, const GradientBeside& gradient_beside) {
  const std::size_t size = model.size;
  const MatrixView root = model.root_matrix();
  Vector diagonal(size);
  std::ranges::fill(model.root, 0);
  for (std::size_t i = 0; i < size; ++i) {
    std::copy_n(&model.hessian[i * (size + 1)], size - i, &root(i, i));
    diagonal[i] = std::abs(root(i, i));
  }
  std::ranges::fill(model.hessian, 0);
  for (std::size_t i = 0; i < size; ++i) {
    if (std::abs(root(i, i)) < lost_pivot * diagonal[i])
      measure_row(root, size, i, epsilon * diagonal[i], gradient_beside);
    eliminate_row(model, i);
  }
  model.filled |= NESTIM_ROOT;
}

}  // namespace nestim
