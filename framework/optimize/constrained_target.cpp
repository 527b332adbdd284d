#include <cmath>

#include <nestim/optimize/constrained_target.hpp>

namespace nestim {

TargetConstraint::TargetConstraint(ObjectiveFunction& function, Space space, Target& target,
                                   const Toolkit& toolkit)
    : AugmentedFunction(function, space.size() + 1),
      extended_(with_target(std::move(space), target)),
      target_(target),
      own_(*function.constraints()),
      inputs_(target.inputs()) {
  inputs_.push_back(size() - 1);
  search_.emplace(*this, toolkit, 0);
}

bool TargetConstraint::add(const double* theta, nestim_evaluation& total) {
  const Quadratic* own = base().evaluate(Vector(theta, theta + size()), total.wanted);
  if (!own) return false;
  total.value += own->value;
  total.rounding += own->rounding;
  for (std::size_t i = 0; total.wanted && i < own->size; ++i) {
    total.gradient[i] += own->gradient[i];
    for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j < own->size; ++j)
      total.hessian[i * size() + j] += own->hessian_matrix()(i, j);
  }
  return true;
}

double TargetConstraint::evaluate(std::size_t j, const double* theta, double* slopes) {
  if (j > 0) return own_.evaluate(j - 1, theta, slopes);
  Vector gradient;
  const double value = target_.evaluate(Vector(theta, theta + size()), gradient);
  gradient.resize(inputs_.size(), -1);
  if (slopes) std::ranges::copy(gradient, slopes);
  return value - theta[size() - 1];
}

double TargetConstraint::rounding(std::size_t j, const double* theta) {
  return j > 0 ? own_.rounding(j - 1, theta) : 4 * epsilon * std::abs(theta[size() - 1]);
}

void TargetConstraint::add_hessian(std::size_t j, const double* theta, double factor,
                                   MatrixView to) {
  if (j > 0) return own_.add_hessian(j - 1, theta, factor, to);
  const Vector point(theta, theta + size());
  for (std::size_t k = 0; k < target_.inputs().size(); ++k) {
    if (extended_[inputs_[k]].is_held) continue;
    Vector move(target_.inputs().size());
    move[k] = 1;
    const Vector bend = bend_along(target_, extended_, point, move);
    for (std::size_t i = 0; i < bend.size(); ++i) {
      to(k, i) += factor * bend[i] / 2;
      to(i, k) += factor * bend[i] / 2;
    }
  }
}

}  // namespace nestim
