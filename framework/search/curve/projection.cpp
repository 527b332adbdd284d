#include <cmath>

#include <nestim/search/curve/projection.hpp>

namespace nestim {

Projection::Projection(Landscape& landscape)
    : landscape_(landscape), elimination_(landscape.model().size()) {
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

double Projection::estimate() {
  if (!linear_.empty() && !is_bounded_) {
    clear_linear();
    const Local* local = landscape_.criteria().front().evaluate(landscape_.point(), with_root);
    if (!local) return infinity;
    elimination_.run(*local, linear_, {});
    const double gain = elimination_.gain();
    const double half = landscape_.model().observations().summary().units / 2;
    const bool is_logarithm = landscape_.model().problem().squares->is_estimated();
    // What is left is a difference, which a close fit leaves too few digits of.
    const double left = (is_logarithm ? half : local->value) - gain;
    if (std::abs(left) > 1e-10 * gain)
      return is_logarithm ? local->value + half * std::log(std::abs(left) / half) : left;
  }
  const Local* local = evaluate();
  return local ? local->value : +infinity;
}

void Projection::clear_linear() {
  for (const std::size_t coefficient : linear_) landscape_.point().move_to_theta(coefficient, 0);
}

}  // namespace nestim
