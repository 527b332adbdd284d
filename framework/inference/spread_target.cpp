#include <algorithm>
#include <cmath>

#include <nestim/inference/spread_target.hpp>
#include <nestim/model/random/centred_spreads.hpp>

namespace nestim {

SpreadTarget::SpreadTarget(const Model& model, std::size_t coefficient, const Space& space,
                           Vector theta)
    : model_(model),
      coefficient_(coefficient),
      is_sd_(model.parameter(coefficient).bounds.lower >= 0),
      inputs_(inputs_of_spread(model, coefficient)) {
  for (const std::size_t i : inputs_)
    theta[i] = model.parameter(i).bounds.lower >= 0 ? std::max(theta[i], space[i].scale) : 0;
  const OwnSpread usual = own_spread(model, theta.data(), coefficient);
  unit_ = is_sd_ ? usual.value : std::min(usual.above_least, usual.below_most);
}

double SpreadTarget::evaluate(const Vector& theta, Vector& gradient) {
  const OwnSpread own = own_spread(model_, theta.data(), coefficient_);
  const double above = own.above_least + unit_;
  const double below = own.below_most + unit_;
  gradient = own.slopes;
  for (double& slope : gradient) slope *= is_sd_ ? 1 / unit_ : (1 / above + 1 / below) / 2;
  return is_sd_ ? own.value / unit_ : std::log(above / below) / 2;
}

Interval SpreadTarget::range() const {
  const double most = std::log1p(2 / unit_) / 2;
  return is_sd_ ? Interval{0, infinity} : Interval{-most, most};
}

double SpreadTarget::spread_at(double t) const {
  return is_sd_ ? unit_ * t : std::clamp((1 + unit_) * std::tanh(t), -1.0, 1.0);
}

}  // namespace nestim
