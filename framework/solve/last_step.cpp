#include <nestim/solve/last_step.hpp>

namespace nestim {
namespace {

Vector last_point(const Conclusion& result, bool steps) {
  const Optimality& at = result.at;
  Vector theta = at.theta;
  for (std::size_t i = 0; steps && i < theta.size(); ++i)
    if (at.step[i] != 0)
      theta[i] = result.space[i].nearest(theta[i] + result.space[i].scale * at.step[i]);
  for (const Finding& finding : result.diagnosis.findings)
    if (finding.kind == Finding::Kind::on_bound) theta[finding.coefficient] = finding.value;
  return theta;
}

// A constraint is met if that takes the eighth digit of its variables, and of 1, or the last digit
// of a large change. False where one has no value.
bool find_misses(Constraints& constraints, const Space& space, const Vector& theta,
                 Doubts& doubts) {
  Vector slopes;
  for (std::size_t j = 0; j < constraints.count(); ++j) {
    const double value = constraints.evaluate(j, theta.data(), nullptr);
    if (std::isnan(value)) return false;
    if (value == 0 || (value < 0 && j >= constraints.equalities())) continue;
    const std::span<const std::size_t> inputs = constraints.inputs(j);
    slopes.resize(inputs.size());
    constraints.evaluate(j, theta.data(), slopes.data());
    double excess = std::abs(value);
    for (std::size_t k = 0; k < inputs.size(); ++k)
      excess -=
          std::abs(slopes[k]) * (feasibility_tolerance * std::min(1.0, std::abs(theta[inputs[k]])) +
                                 4 * epsilon * space[inputs[k]].scale);
    if (excess > 0 && excess > 4 * constraints.rounding(j, theta.data()))
      doubts.missed.emplace_back(j, std::abs(value));
  }
  return true;
}

// A number that cannot be told from 0 has no digits to get right.
bool may_be_zero(double number, double doubt) {
  constexpr double clear = 100;
  return std::abs(number) <= clear * doubt;
}

bool has_slight_step(const Conclusion& result) {
  const Optimality& at = result.at;
  return std::ranges::all_of(result.space.moving(), [&](std::size_t i) {
    const double move = std::abs(at.step[i] * result.space[i].scale);
    const double size = may_be_zero(at.theta[i], move) ? 1 : std::min(1.0, std::abs(at.theta[i]));
    return move < slight_move * size || std::ranges::count(at.dependent, i) > 0;
  });
}

// Nothing where the objective or a constraint has no value.
std::optional<Doubts> land(Estimation& estimation, Conclusion& result, bool steps) {
  constexpr double last_digits_of_value = 1e-10;
  Criterion& criterion = estimation.criterion();
  Optimality& at = result.at;
  Vector theta = last_point(result, steps);
  Doubts doubts;
  if (criterion.constraints() &&
      !find_misses(*criterion.constraints(), result.space, theta, doubts))
    return std::nullopt;
  const Quadratic* there = criterion.evaluate(theta, 0);
  if (!there) return std::nullopt;

  // At a kink, the gain that derivatives promise means nothing.
  const double gain = at.is_level() ? at.gain : 0;
  const double doubt = steps ? std::abs(there->value - (at.value - gain))
                             : std::max(gain, std::abs(there->value - at.value));
  const double noise =
      4 * at.rounding + 16 * epsilon * gain + last_digits_of_value * std::abs(there->value);
  const bool is_slight = may_be_zero(there->value, doubt) &&
                         doubt * criterion.scale() < slight_value &&
                         (!at.is_level() || has_slight_step(result));
  if (doubt > noise && !is_slight) doubts.value = doubt;
  result.diagnosis.value = there->value;
  if (doubts.any()) return doubts;
  at.value = there->value;
  at.theta = std::move(theta);
  at.gain = 0;
  std::ranges::fill(at.step, 0);
  return doubts;
}

}  // namespace

Doubts take_last_step(Estimation& estimation, Conclusion& result) {
  std::optional<Doubts> doubts = land(estimation, result, result.at.is_certified);
  if (!doubts && result.at.is_certified) doubts = land(estimation, result, false);
  // Close to a bound on which it has no value, all of the objective is in doubt.
  return doubts.value_or(Doubts{.value = std::max(std::abs(result.at.value), result.at.rounding)});
}

}  // namespace nestim
