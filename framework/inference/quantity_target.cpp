#include <algorithm>
#include <utility>

#include <nestim/inference/quantity_target.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Whether it is a quantile that the distribution never reaches, since some units last for ever.
// One that merely overflows has a survival that still falls.
bool is_beyond_all(const Derived& derived, Conditional& conditional) {
  constexpr std::array far{1e100, 1e200};
  if (!derived.is_symbol() || derived.operands[0].kind != Derived::Operand::Kind::quantile)
    return false;
  const double left = conditional.survival(far[1]);
  return left > 1 - derived.formula.symbols[0].argument && left < 1 &&
         conditional.survival(far[0]) == left;
}

}  // namespace

QuantityTarget::QuantityTarget(Quantity& quantity, Conditional& conditional, const Model& model,
                               const Estimate& estimate, const Vector& typical)
    : quantity_(quantity),
      conditional_(conditional),
      model_(model),
      inputs_(quantity.inputs().begin(), quantity.inputs().end()),
      link_{quantity.range()},
      coefficients_(quantity.read().size()) {
  for (const std::size_t i : quantity.inputs())
    for (const std::size_t j : is_centred_spread(model, i) ? inputs_of_spread(model, i) : Indices())
      add_once(inputs_, j);
  constexpr double large_change = 3;     // in standard errors
  constexpr double far_from_zero = 1e3;  // in large changes: the size is then only an offset
  if (quantity.derived().has_steps) link_.range = {link_.range.lower - 1, infinity};
  if (!link_.range.is_everything()) {
    Vector unused;
    const double there = link_.range.upper < infinity ? 0 : evaluate(typical, unused);
    centre_ = std::isfinite(there) ? there : 0;
    return;
  }
  if (std::isinf(estimate.estimate)) return;
  unit_ = large_change * estimate.std_error;
  if (!(unit_ > 0)) unit_ = estimate.estimate == 0 ? 1 : std::abs(estimate.estimate);
  if (std::abs(estimate.estimate) > far_from_zero * unit_) centre_ = estimate.estimate;
}

// From a gradient in the quantity's inputs, as users see them.
void QuantityTarget::carry_to_centred(const Vector& theta, Vector& gradient) const {
  const Vector in_own = std::exchange(gradient, Vector(inputs_.size()));
  for (std::size_t k = 0; k < in_own.size(); ++k) {
    if (!is_centred_spread(model_, inputs_[k])) {
      gradient[k] += in_own[k];
      continue;
    }
    const Indices places = inputs_of_spread(model_, inputs_[k]);
    const Vector slopes = own_spread(model_, theta.data(), inputs_[k]).slopes;
    for (std::size_t j = 0; j < places.size(); ++j)
      gradient[index_in(inputs_, places[j])] += in_own[k] * slopes[j];
  }
}

double QuantityTarget::evaluate(const Vector& theta, Vector& gradient) {
  Vector own;
  if (model_.observations().centring()) make_spreads_own(model_, (own = theta).data());
  for (std::size_t i = 0; i < coefficients_.size(); ++i)
    coefficients_[i] =
        (own.empty() ? theta : own)[quantity_.read()[i]] + model_.origin(quantity_.read()[i]);
  const double value = quantity_.evaluate_read(
      coefficients_, conditional_,
      quantity_.derived().has_steps ? Quantity::Steps::interpolated : Quantity::Steps::kept);
  gradient.assign(quantity_.gradient().begin(), quantity_.gradient().end());
  if (!own.empty()) carry_to_centred(theta, gradient);
  for (double& slope : gradient) slope *= link_.slope(value) / unit_;
  if (std::isnan(value) && is_beyond_all(quantity_.derived(), conditional_)) return infinity;
  return (link_(value) - centre_) / unit_;
}

double QuantityTarget::quantity_at(double t) const {
  const double value = link_.inverse(centre_ + unit_ * t);
  const Derived& derived = quantity_.derived();
  return derived.has_steps ? std::max(derived.range.lower, std::ceil(value) + 0.0) : value;
}

// Next to an edge other than 0, a double has digits for only so much of the gap.
Interval QuantityTarget::range() const {
  constexpr double next_to_zero = 340;
  constexpr double next_to_edge = 25;
  if (!is_logarithm()) return {};
  const auto reach = [](double edge) {
    return edge == 0 || std::isinf(edge) ? next_to_zero : next_to_edge;
  };
  return {-reach(link_.range.lower), reach(link_.range.upper)};
}

}  // namespace nestim
