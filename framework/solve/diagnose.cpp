#include <nestim/optimize/newton_step.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/gaps.hpp>
#include <nestim/solve/plateau.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/solve/trend.hpp>

namespace nestim {
namespace {

// Newton's method creeps up to a point of inflection, halving the way at each step, until the gain
// is negligible. Two steps further on, the curvature has the other sign.
bool pass_inflection(Estimation& estimation, Conclusion& result) {
  constexpr double creeping_step = 5e-6;  // of a large change: quadratic convergence leaves less
  LocalSearch& local = estimation.local();
  constexpr double steps_past = 4;
  constexpr double well_past = 0.5;  // of a large change
  const Space& space = result.space;
  const std::size_t loosest = result.at.loosest;
  if (!is_optimum(result.diagnosis.status) || !result.at.is_tested() || space[loosest].is_held)
    return false;
  const double u = space[loosest].u_at(result.at.theta[loosest]);
  const double move = std::copysign(space[loosest].size_at(u), result.at.step[loosest]);
  if (!(result.at.step[loosest] / move > creeping_step)) return false;

  Vector theta = after_step(result.space, result.at, steps_past);
  if (const Optimality past = local.test(space, theta); past.is_definite || !past.exists())
    return false;
  theta[loosest] = space[loosest].nearest_at(u + well_past * move);
  const Solution rest = local.minimize(space.holding({loosest}), theta, close_effort);
  const Optimality lower = local.descend(space, rest.theta);
  if (!(lower.value < result.at.value - equal_values)) return false;
  result.at = lower;
  return true;
}

// Returns the lowest point that it has met.
Vector examine(Estimation& estimation, Conclusion& result) {
  constexpr int most_rounds = 4;
  constexpr double on_breakpoint = 1e-6;  // as close as a close descent comes

  LocalSearch& local = estimation.local();
  for (int round = 1;; ++round) {
    // No derivative can certify a point at which the slope jumps, and no descent could leave it.
    std::vector<Finding> stuck;
    for (std::size_t i = 0; !result.at.is_certified && i < result.space.size(); ++i)
      if (!result.space[i].is_held && estimation.model().parameter(i).pivot &&
          local.objective().breakpoint_near(i, result.at.theta[i], on_breakpoint))
        stuck.push_back({Finding::Kind::at_breakpoint, i});
    if (!stuck.empty()) {
      result = conclude_beside(estimation, {result.space, result.at.theta}, stuck);
      return result.at.theta;
    }

    // Within the gaps that its knots stand in, the criterion is smooth.
    const bool is_confined = !result.at.is_certified && estimation.criterion().has_knots();
    Space whole;
    if (is_confined) {
      whole = result.space;
      static_cast<Minimum&>(result) = descend_across_gaps(estimation, whole, result.at.theta);
    }
    std::optional<Solution> better = diagnose_point(estimation, result);
    if (is_optimum(result.diagnosis.status) && doubt_plateau(estimation, result))
      better = diagnose_point(estimation, result);
    if (is_confined) result.space = whole;

    Vector lowest = better ? better->theta : result.at.theta;
    if (result.diagnosis.status != Status::not_converged || round == most_rounds ||
        !(better || result.diagnosis.gain > negligible_gain))
      return lowest;
    result.at = local.descend(result.space, lowest);
  }
}

// The range of a logarithm is laid about its guess, and an optimum may lie beyond. So the ranges
// follow the descent for as long as it presses on them, and a double can hold the derivatives.
std::optional<Conclusion> optimum_beyond_range(Estimation& estimation, Start start) {
  constexpr double near_limit = 3;  // in u: a trace stops so far short
  const Model& model = estimation.model();
  const auto is_pressing = [&](std::size_t i) {
    const Transform& transform = start.space[i];
    const double u = transform.u_at(start.theta[i]);
    return transform.is_logarithmic && !model.parameter(i).pivot && !transform.limit(u).is_bound &&
           std::abs(u) > logarithmic_reach - near_limit;
  };
  const auto is_extreme = [&](std::size_t i) { return is_near_overflow(start.theta[i]); };
  const Indices moving = start.space.moving();
  if (std::ranges::none_of(moving, is_pressing)) return std::nullopt;

  constexpr int most_ranges = 13;  // which reach 1e150 from 1
  Optimality at;
  for (int range = 0; std::ranges::any_of(moving, is_pressing); ++range) {
    if (range == most_ranges || std::ranges::any_of(moving, is_extreme)) return std::nullopt;
    const Space anew = start_anew(estimation, start.theta, start.space).space;
    for (const std::size_t i : moving)
      if (is_pressing(i)) start.space[i] = anew[i];
    at = estimation.local().descend(start.space, start.theta);
    start.theta = at.theta;
  }
  if (!at.is_minimum() || std::ranges::any_of(moving, is_extreme)) return std::nullopt;
  Conclusion result{{start.space, at}};
  examine(estimation, result);
  if (!is_optimum(result.diagnosis.status) || result.diagnosis.has(Finding::Kind::at_edge))
    return std::nullopt;
  return result;
}

// Along a valley that is narrow enough, the Hessian's curvature is lost in rounding. It can still
// be measured from gradients, unless those hang on a gap that is a difference of several
// parameters.
std::optional<Conclusion> optimum_in_narrow_valley(Estimation& estimation, const Conclusion& end) {
  if (end.diagnosis.status != Status::not_converged || !end.at.exists() ||
      estimation.is_least_squares() || end.space.is_collinear || estimation.stages().size() > 1 ||
      estimation.criterion().constraints() ||
      is_past_dense_limit(estimation.model().problem(), estimation.model().layout()))
    return std::nullopt;
  for (const Side side : {Side::lower, Side::upper})
    if (estimation.model().problem().distribution.end(side).kind == SupportEnd::Kind::function)
      return std::nullopt;
  Conclusion result{end};
  result.space.is_collinear = true;
  result.at = estimation.local().descend(result.space, end.at.theta);
  if (!result.at.is_certified || result.at.rounding > blurring_error) return std::nullopt;
  diagnose_by_derivatives(estimation, result);
  if (is_optimum(result.diagnosis.status) && doubt_plateau(estimation, result)) return std::nullopt;
  return result;
}

}  // namespace

void diagnose(Estimation& estimation, Conclusion& result) {
  if (!result.at.is_tested()) result.at = estimation.local().descend(result.space, result.at.theta);

  const Vector lowest = examine(estimation, result);
  if (!is_optimum(result.diagnosis.status)) {
    if (auto beyond = optimum_beyond_range(estimation, {result.space, lowest}))
      result = std::move(*beyond);
    else if (auto narrow = optimum_in_narrow_valley(estimation, result))
      result = std::move(*narrow);
  }
  if (!estimation.is_least_squares() && pass_inflection(estimation, result))
    diagnose(estimation, result);
}

Conclusion conclude_beside(Estimation& estimation, Start start, std::vector<Finding> known) {
  Indices held;
  for (const Finding& finding : known) held.push_back(finding.coefficient);
  Conclusion result = conclude(estimation, start.space.holding(held), start.theta);
  result.space = std::move(start.space);
  Diagnosis& diagnosis = result.diagnosis;
  if (!is_optimum(diagnosis.status)) return result;
  diagnosis.findings.insert(diagnosis.findings.begin(), known.begin(), known.end());
  diagnosis.status =
      diagnosis.has(Finding::Kind::trades_off) ? Status::not_identified : Status::at_bound;
  return result;
}

bool has_collapsed(const Estimation& estimation, const Space& space, const Vector& from,
                   const Vector& to) {
  constexpr double share = 1e-3;
  return !estimation.is_least_squares() && std::ranges::any_of(space.moving(), [&](std::size_t i) {
    return space[i].is_logarithmic &&
           (to[i] - space[i].anchor) / (from[i] - space[i].anchor) < share;
  });
}

bool is_better(const Diagnosis& one, const Diagnosis& other) {
  const auto merit = [](const Diagnosis& of) {
    if (is_optimum(of.status) || of.status == Status::not_identified) return 2;
    return of.status == Status::unbounded ? 1 : 0;
  };
  const bool values_decide =
      std::abs(one.value - other.value) > equal_values && (merit(one) > 0) == (merit(other) > 0);
  return values_decide ? one.value < other.value : merit(one) > merit(other);
}

bool is_better(Diagnosis one, double unit, Diagnosis other, double other_unit) {
  one.value *= unit / std::max(unit, other_unit);
  other.value *= other_unit / std::max(unit, other_unit);
  if (one.status == Status::unbounded && std::isnan(one.value)) return other.status != one.status;
  return !std::isnan(other.value) && is_better(one, other);
}

}  // namespace nestim
