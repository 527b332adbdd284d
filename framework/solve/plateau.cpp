#include <nestim/model/blocks.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/plateau.hpp>

namespace nestim {
namespace {

// In u. All are 0 where there is no minimum's curvature.
Vector variances_at(LocalSearch& local, const Space& space, const Vector& theta) {
  if (!local.last_test().was_of(space, theta) && !local.test(space, theta).is_definite)
    return Vector(theta.size());
  return local.last_test().variances();
}

// Unlike a coefficient that merely happens to be near 0, it has quite another variance at twice
// its value.
bool is_saturated(LocalSearch& local, const Minimum& minimum, std::size_t i, double variance) {
  constexpr double steady = 2;
  Vector doubled = minimum.at.theta;
  doubled[i] = minimum.space[i].nearest(2 * doubled[i]);
  const double there = variances_at(local, minimum.space, doubled)[i];
  return there > steady * variance || variance > steady * there;
}

}  // namespace

bool doubt_plateau(Estimation& estimation, Minimum& minimum) {
  const Model& model = estimation.model();
  Optimality& at = minimum.at;
  const auto is_nonlinear = [&](std::size_t i) {
    return !model.parameter(i).argument && !model.parameter(i).linear && at.theta[i] != 0 &&
           !minimum.space[i].is_logarithmic;
  };
  // Least squares has such units already.
  if (estimation.is_least_squares() || !model.problem().has_curves() || !at.is_minimum() ||
      std::ranges::none_of(model.free(), is_nonlinear))
    return false;

  const Vector variances = variances_at(estimation.local(), minimum.space, at.theta);
  const auto bend_of = [&](std::size_t i) {
    return std::pow(at.theta[i] / minimum.space[i].scale, 2) / variances[i];
  };
  constexpr double slight_bend = 0.01;  // a standard error of ten times the coefficient
  std::size_t tried = 0;
  const Indices moving = minimum.space.moving();
  const auto* const saturated = std::ranges::find_if(moving, [&](std::size_t i) {
    return is_nonlinear(i) && bend_of(i) < slight_bend && is_followed(model.layout(), tried++, i) &&
           is_saturated(estimation.local(), minimum, i, variances[i]);
  });
  if (saturated == moving.end()) return false;
  const double bend = bend_of(*saturated);

  Vector scales;
  for (std::size_t i = 0; i < model.size(); ++i) {
    const double scale = minimum.space[i].scale;
    scales.push_back(is_nonlinear(i) ? std::min(scale, std::abs(at.theta[i])) : scale);
  }
  const Space anew = start_at(model, at.theta, scales).space;
  for (const std::size_t i : moving)
    if (is_nonlinear(i)) minimum.space[i] = anew[i];
  at = estimation.local().test(minimum.space, Vector(at.theta));
  at.is_certified = false;
  at.least_bend = std::min(at.least_bend, bend);
  at.flattest = at.loosest = *saturated;
  return true;
}

}  // namespace nestim
