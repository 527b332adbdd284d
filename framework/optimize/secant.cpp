#include <nestim/optimize/secant.hpp>

namespace nestim {

bool SecantFunction::add(const double* theta, nestim_evaluation& total) {
  const std::size_t count = size();
  const Vector point(theta, theta + count);
  const Quadratic* here = std::equal(point.begin(), point.end(), minimum_.begin())
                              ? &there_
                              : base().evaluate(point, NESTIM_GRADIENT);
  if (!here) return false;
  total.value += here->value;
  total.rounding += here->rounding;
  for (std::size_t i = 0; total.wanted && i < count; ++i) total.gradient[i] += here->gradient[i];
  if (!(total.wanted & NESTIM_HESSIAN)) return true;

  // Each Hessian times the way. The gradient has changed by the mean of the two, so the update aims
  // at the curvature here, which a profile's last step needs, and not at that half way.
  const HessianView known = there_.hessian_matrix();
  Vector way(count);
  Vector before(count);
  Vector after(count);
  for (std::size_t i = 0; i < count; ++i) way[i] = theta[i] - minimum_[i];
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j) before[i] += known(i, j) * way[j];
    after[i] = 2 * (here->gradient[i] - there_.gradient[i]) - before[i];
  }
  const double bend_before = dot(before.data(), way.data(), count);
  const double bend_after = dot(after.data(), way.data(), count);
  const bool updates = std::min(bend_before, bend_after) > negligible_gain;
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t j = 0; j < count; ++j)
      total.hessian[i * count + j] +=
          known(i, j) +
          (updates ? after[i] * after[j] / bend_after - before[i] * before[j] / bend_before : 0);
  return true;
}

}  // namespace nestim
