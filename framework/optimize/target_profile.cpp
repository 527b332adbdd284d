#include <nestim/optimize/target_profile.hpp>

namespace nestim {
namespace {

// z = asinh(target / straight_reach) is straight over the usual interval, and then a logarithm, so
// that the penalty stays as soft as the profile.
constexpr double straight_reach = 5;
// Ten times the profile's own curvature in z: the target then comes most of the way.
constexpr double stiffness = 10 * straight_reach * straight_reach;
// Further out, the penalty on a target that cannot follow would round the function away.
constexpr double farthest_centre = 200;

Space with_centre(Space space) {
  Transform centre;
  centre.set_range(-1, -farthest_centre);
  centre.set_range(1, farthest_centre);
  space.transforms.push_back(centre);
  return space;
}

}  // namespace

PenalizedFunction::PenalizedFunction(ObjectiveFunction& function, Space space, Target& target,
                                     const Toolkit& toolkit)
    : AugmentedFunction(function, space.size() + 1),
      extended_(with_centre(std::move(space))),
      target_(target),
      search_(*this, toolkit, 0) {}

double PenalizedFunction::measure(const Vector& theta, Vector& gradient) {
  const double reach = target_.evaluate(theta, gradient) / straight_reach;
  for (double& slope : gradient) slope /= straight_reach * std::hypot(1.0, reach);
  return std::asinh(reach);
}

bool PenalizedFunction::add(const double* theta, nestim_evaluation& total) {
  const std::size_t centre = size() - 1;
  const Vector point(theta, theta + centre);
  const Quadratic* own = base().evaluate(point, total.wanted);
  if (!own) return false;
  Vector slopes;
  const double stretch = measure(point, slopes) - theta[centre];
  const double force = stiffness * stretch;
  total.value += own->value + force * stretch / 2;
  total.rounding += own->rounding + 1e3 * epsilon * std::abs(force);  // z keeps some 13 digits
  if (!total.wanted) return true;

  Indices variables = target_.inputs();
  variables.push_back(centre);
  slopes.push_back(-1);
  for (std::size_t i = 0; i < own->size; ++i) total.gradient[i] += own->gradient[i];
  for (std::size_t i = 0; i < variables.size(); ++i)
    total.gradient[variables[i]] += force * slopes[i];
  if (!(total.wanted & NESTIM_HESSIAN)) return true;

  const HessianView own_hessian = own->hessian_matrix();
  const MatrixView hessian{total.hessian, size()};
  for (std::size_t i = 0; i < own->size; ++i)
    for (std::size_t j = 0; j < own->size; ++j) hessian(i, j) += own_hessian(i, j);
  for (std::size_t i = 0; i < variables.size(); ++i)
    for (std::size_t j = 0; j < variables.size(); ++j)
      hessian(variables[i], variables[j]) += stiffness * slopes[i] * slopes[j];
  // Among collinear variables those differences would be noise, and the search does without.
  if (!extended_.is_collinear) add_bend(point, force, hessian);
  return true;
}

// The curvature of z only steers the search, so differences of its gradient serve.
void PenalizedFunction::add_bend(const Vector& theta, double force, MatrixView hessian) {
  constexpr double step = 1e-6;  // in u: about the cube root of the gradient's error
  const Indices& inputs = target_.inputs();
  Vector beside = theta;
  Vector above;
  Vector below;
  for (const std::size_t i : inputs) {
    if (extended_[i].is_held) continue;
    const double high = beside[i] = theta[i] + step * extended_[i].slope_at(theta[i]);
    measure(beside, above);
    const double low = beside[i] = theta[i] - step * extended_[i].slope_at(theta[i]);
    measure(beside, below);
    beside[i] = theta[i];
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const double half = force * (above[j] - below[j]) / (high - low) / 2;
      if (!std::isfinite(half)) continue;
      hessian(i, inputs[j]) += half;
      hessian(inputs[j], i) += half;
    }
  }
}

std::optional<ProfilePoint> TargetProfile::solve(const Vector& start, double t, double tolerance) {
  // The penalty is taken off again, which leaves the error of the point in first order.
  constexpr double closer = 1e-4;
  Vector theta = start;
  theta.resize(extended_.size());
  auto point = Profile::solve(theta, t, closer * tolerance);
  if (!point) return point;

  Vector slopes;
  point->target = measure(point->theta, slopes);
  point->target_slope = 0;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    const std::size_t i = target_.inputs()[k];
    if (point->tangent[i] != 0)
      point->target_slope += slopes[k] * extended_[i].slope_at(point->theta[i]) * point->tangent[i];
  }
  const double stretch = t - point->target;
  // The optimum itself, at a target of 0, is nearer than that: the search has gone astray.
  constexpr double leeway = 0.01;
  if (!(std::abs(stretch) < std::abs(t) + leeway)) return std::nullopt;
  point->value -= stiffness * stretch * stretch / 2;
  point->slope = stiffness * stretch * point->target_slope;
  point->curvature *= point->target_slope;
  point->is_curvature_exact = false;
  if (!point->exists()) point.reset();
  return point;
}

double TargetProfile::target_at(const Vector& theta) {
  Vector slopes;
  return measure(theta, slopes);
}

double TargetProfile::value_of(double target) { return straight_reach * std::sinh(target); }

}  // namespace nestim
