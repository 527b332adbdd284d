#include <numbers>

#include <nestim/inference/region.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/solve/components/search.hpp>

namespace nestim {

namespace {

// Where a variable is no logarithm, its derivatives lose their digits next to an edge and far out.
void keep_digits(Transform& transform, const Parameter& parameter, double optimum) {
  constexpr double share_of_gap = 1e-5;
  constexpr double farthest = 1e30;  // in u: the sixth power is still a double
  if (transform.is_held || transform.is_logarithmic) return;
  for (const double side : {-1.0, 1.0}) {
    const Transform::Limit& limit = transform.limit(side);
    const double edge = side < 0 ? parameter.domain.lower : parameter.domain.upper;
    if (limit.is_bound) continue;
    if (is_real_shape(parameter)) {
      transform.set_range(side, side * farthest);
    } else if (const double margin = share_of_gap * std::abs(edge - optimum);
               margin > limit.margin * transform.scale) {
      transform.stop_short_of(edge, side, margin);
    }
  }
}

}  // namespace

bool is_real_shape(const Parameter& parameter) {
  return parameter.argument && parameter.role == NESTIM_SHAPE && parameter.domain.is_everything();
}

Region::Region(Solver& solver) : space(solver.conclusion().space) {
  // In the logarithm of a pivot's first gap: a pole's slope is plain there, and still finite.
  constexpr double next_to_limit = -40;
  constexpr double past_threshold = 0.1;  // in u: the slope towards a pole is then about as large
  constexpr double plain_slope = 1e-4;

  const Model& model = solver.estimation().model();
  const Vector& optimum = solver.conclusion().at.theta;
  Vector in_pole = optimum;
  for (const std::size_t i : model.free()) {
    if (!model.parameter(i).pivot) {
      space[i].widen();
      keep_digits(space[i], model.parameter(i), optimum[i]);
      // A bound may have been beyond the range of the search.
      const Interval bounds = model.parameter(i).bounds;
      if (std::isfinite(bounds.lower)) space[i].set_bound(-1, bounds.lower - model.origin(i));
      if (std::isfinite(bounds.upper)) space[i].set_bound(1, bounds.upper - model.origin(i));
    } else if (!space[i].lower.is_bound) {
      // So much further than the search goes, a family is its limit to the digits of an end.
      constexpr double further = 4;
      if (!space[i].upper.is_bound && model.parameter(i).domain.is_everything())
        space[i].set_range(1, space[i].upper.u + further);
      pivots.push_back(i);
      in_pole[i] = space[i].nearest_at(next_to_limit);
    }
  }
  guard_walls(solver);
  if (pivots.empty()) return;

  // The plugin says where its density has a pole. Whether the criterion has one too, which also
  // depends on the estimator and on how the nearest value was recorded, is simply tried.
  Indices with_pole;
  for (const std::size_t i : model.free()) {
    const double threshold = model.boundary().pole_threshold(i);
    if (!(threshold > space[i].lower.theta && threshold <= optimum[i]) || model.parameter(i).pivot)
      continue;
    with_pole.push_back(i);
    in_pole[i] = space[i].nearest_at(space[i].u_at(threshold) - past_threshold);
  }
  const Quadratic* there = with_pole.empty()
                               ? nullptr
                               : solver.estimation().criterion().evaluate(in_pole, NESTIM_GRADIENT);
  const auto falls = [&](std::size_t i) {
    return there->gradient[i] * space[i].slope_at(in_pole[i]) > plain_slope;
  };
  if (!there || std::ranges::none_of(pivots, falls)) return;

  for (const std::size_t i : with_pole) {
    guarded.push_back(i);
    space[i].set_bound(-1, in_pole[i] = model.boundary().pole_threshold(i));
  }
  corner = in_pole;
}

// An end that is no pivot is a wall. The density keeps a search clear of it only as long as it
// vanishes there, so the bound stands a little short of the pole's threshold.
void Region::guard_walls(Solver& solver) {
  constexpr double short_of_threshold = 0.01;
  const Model& model = solver.estimation().model();
  const Estimator& estimator = solver.estimation().criterion().estimator();
  const bool has_density = estimator.is(NESTIM_IS_LIKELIHOOD) || estimator.is(NESTIM_COUNTS_PRIORS);
  for (const std::size_t i : model.free()) {
    if (!model.parameter(i).moves_support) continue;
    space.has_walls = true;
    const double bound = model.boundary().wall_threshold(i) + short_of_threshold;
    if (!has_density || !(bound > space[i].lower.theta && bound < solver.conclusion().at.theta[i]))
      continue;
    guarded.push_back(i);
    space[i].set_bound(-1, bound);
  }
  if (!space.has_walls) return;
  // Any other pole at a wall shows only by its gap, and by its value.
  constexpr double no_gap = 1e-6;  // in spreads
  stray_test = [&solver, least = no_gap * spread_of(model.observations().summary())](Vector theta) {
    Model& own = solver.estimation().model();
    if (!(own.boundary().least_gap(own.density(), theta.data()) < least)) return Stray::not_at_all;
    theta.resize(own.size());
    const Quadratic* there = solver.estimation().criterion().evaluate(theta, 0);
    return !there || there->value < solver.diagnosis().value ? Stray::to_a_pole : Stray::not_at_all;
  };
}

void Region::keep_labelling(Solver& solver, std::span<const Estimate> parameters) {
  Vector errors;
  for (const Estimate& parameter : parameters) errors.push_back(parameter.std_error);
  labelling = solver.labelling(errors);
  const Vector& optimum = solver.conclusion().at.theta;
  if (ComponentSearch* const components = solver.components()) {
    stray_test = [=, is_equivalent = components->numbering().test_for_equivalents(space, optimum)](
                     const Vector& theta) {
      if (components->is_spike(theta)) return Stray::to_a_pole;
      return is_equivalent(theta) ? Stray::to_an_equivalent : Stray::not_at_all;
    };
    // An end that stands on a value is known far more closely than the rest.
    for (const Finding& finding : solver.diagnosis().findings)
      space[finding.coefficient].is_held |= finding.kind == Finding::Kind::meets_rows;
  }
  for (const std::size_t i : labelling.signs) space[i].set_bound(optimum[i] < 0 ? 1 : -1, 0);
  for (const std::size_t i : labelling.phases)
    for (const double side : {-1.0, 1.0})
      space[i].set_bound(side, optimum[i] + side * std::numbers::pi);
}

bool Region::has_own_labelling(const Vector& theta) const {
  const auto is_within = [&](std::size_t i) { return space[i].nearest(theta[i]) == theta[i]; };
  return std::ranges::all_of(labelling.signs, is_within) &&
         std::ranges::all_of(labelling.phases, is_within) &&
         std::ranges::all_of(labelling.orders,
                             [&](const Order& order) { return order.holds_at(theta); });
}

double Region::edge_of(const Model& model, std::size_t i, double side) const {
  const Transform::Limit& limit = space[i].limit(space[i].direction_of(side));
  if (limit.is_bound &&
      std::ranges::count(labelling.signs, i) + std::ranges::count(labelling.phases, i) > 0)
    return limit.theta;
  const Parameter& parameter = model.parameter(i);
  Interval range = parameter.domain;
  if (parameter.pivot)
    (parameter.pivot == Side::lower ? range.upper : range.lower) =
        model.boundary().limit(i) + model.origin(i);
  return side < 0 ? std::max(parameter.bounds.lower, range.lower)
                  : std::min(parameter.bounds.upper, range.upper);
}

}  // namespace nestim
