#include <cmath>

#include <nestim/search/curve/projection.hpp>

namespace nestim {

Projection::Projection(Landscape& landscape, const CurveAnatomy& anatomy)
    : landscape_(landscape),
      anatomy_(anatomy),
      step_(landscape.model().size()),
      elimination_(landscape.model().size()) {
  for (const std::size_t coefficient : landscape.model().free()) {
    const Parameter& parameter = landscape.model().parameter(coefficient);
    (parameter.linear ? linear_ : nonlinear_).push_back(coefficient);
    is_bounded_ |= parameter.linear && !parameter.bounds.is_everything();
  }
}

const Local* Projection::evaluate() {
  if (!chain_) {
    chain_ = landscape_.holding(nonlinear_);
    chain_->set_tolerance(1e-7, 30);
  }
  clear_linear();
  chain_->forget();
  return chain_->evaluate(0);
}

double Projection::estimate(ParameterSet disguised) {
  fitted_ = linear_;
  for (const std::size_t coefficient : nonlinear_)
    if (disguised & parameter_of(coefficient)) fitted_.push_back(coefficient);
  if (!fitted_.empty() && !is_bounded_) {
    clear_linear();
    const Local* local = landscape_.criteria().front().evaluate(landscape_.point(), with_root);
    if (!local) return infinity;
    elimination_.run(*local, fitted_, {});
    const bool is_reached = disguised == 0 || move_disguised();
    const double gain = elimination_.gain();
    const double half = landscape_.model().observations().summary().units / 2;
    const bool is_logarithm = landscape_.model().problem().squares->is_estimated();
    // What is left is a difference, which a close fit leaves too few digits of.
    const double left = (is_logarithm ? half : local->value) - gain;
    if (is_reached && std::abs(left) > 1e-10 * gain)
      return is_logarithm ? local->value + half * std::log(std::abs(left) / half) : left;
  }
  const Local* local = evaluate();
  return local ? local->value : +infinity;
}

// A step d in a stands for a factor of 1 - d/a in 1/a, and of 1 + d in exp(a). False if that is
// beyond a bound, or an exponential would have to be negative.
bool Projection::move_disguised() {
  Point& point = landscape_.point();
  elimination_.step(step_.data());
  bool is_reached = true;
  for (std::size_t i = 0; i < elimination_.kept().size(); ++i) {
    const std::size_t coefficient = elimination_.kept()[i];
    if (anatomy_.linear & parameter_of(coefficient)) continue;
    const double theta = point.theta()[coefficient];
    const double best = anatomy_.reciprocals & parameter_of(coefficient)
                            ? theta / (1 - step_[i] / theta)
                            : theta + std::log1p(step_[i]);
    if (std::isfinite(best)) point.move_to_theta(coefficient, best);
    is_reached &= point.theta()[coefficient] == best;
  }
  return is_reached;
}

ParameterSet Projection::parameter_of(std::size_t coefficient) const {
  return only(landscape_.model().layout().coefficients[coefficient].parameter);
}

void Projection::clear_linear() {
  for (const std::size_t coefficient : linear_) landscape_.point().move_to_theta(coefficient, 0);
}

}  // namespace nestim
