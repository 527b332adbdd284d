#include <algorithm>

#include <nestim/solve/curve/projection.hpp>

namespace nestim {

Projection::Projection(Estimation& estimation, const FormulaStructure& structure)
    : estimation_(estimation), model_(estimation.model()), structure_(structure) {
  for (const std::size_t i : model_.free()) {
    const Parameter& parameter = model_.parameter(i);
    parameter.linear ? linear_.push_back(i) : nonlinear_.push_back(i);
    is_bounded_ |= parameter.linear && !parameter.bounds.is_everything();
  }
}

Solution Projection::solve(const Space& space, Vector theta) {
  constexpr Effort within_bounds{1e-7, 30};  // without bounds it is one step
  for (const std::size_t i : linear_) theta[i] = 0;
  return estimation_.local().minimize(space.holding(nonlinear_), theta, within_bounds);
}

double Projection::estimate(const Space& space, Vector& theta, ParameterSet disguised) {
  // What is left is a difference, which a closer fit than this leaves too few digits of.
  constexpr double least_share_left = 1e-10;

  fitted_ = linear_;
  for (const std::size_t i : nonlinear_)
    if (disguised & parameter_of(model_, i)) fitted_.push_back(i);
  if (const nestim_pattern& pattern = estimation_.criterion().pattern();
      pattern.places && fitted_.size() > linear_.size())
    std::ranges::sort(fitted_, {}, [&](std::size_t i) { return pattern.places[i]; });
  if (fitted_.empty()) return estimation_.local().value(space, theta);
  if (is_bounded_) return solve(space, theta).value;

  for (const std::size_t i : linear_) theta[i] = 0;
  const Quadratic* model = estimation_.criterion().evaluate(theta, with_root);
  if (!model) return infinity;
  schur_.run(*model, fitted_, {});
  const bool is_reached = disguised == 0 || move_disguised(space, theta);
  const double half = model_.observations().summary().units / 2;
  const bool is_logarithm = model_.concentrated().has_value();
  const double left = (is_logarithm ? half : model->value) - schur_.gain();
  if (!is_reached || !(std::abs(left) > least_share_left * schur_.gain()))
    return solve(space, theta).value;
  return is_logarithm ? model->value + half * std::log(std::abs(left) / half) : left;
}

// A step d in a stands for a factor of 1 - d/a in 1/a, and of 1 + d in exp(a). False if that is
// beyond a bound, or an exponential would have to be negative.
bool Projection::move_disguised(const Space& space, Vector& theta) {
  Vector step(fitted_.size());
  schur_.step(step.data());
  bool is_reached = true;
  for (std::size_t k = 0; k < schur_.kept().size(); ++k) {
    const std::size_t i = schur_.kept()[k];
    if (model_.parameter(i).linear) continue;
    const double best = structure_.reciprocals & parameter_of(model_, i)
                            ? theta[i] / (1 - step[k] / theta[i])
                            : theta[i] + std::log1p(step[k]);
    if (std::isfinite(best)) theta[i] = space[i].nearest(best);
    is_reached &= theta[i] == best;
  }
  return is_reached;
}

}  // namespace nestim
