#include <nestim/solve/boundary/barrier.hpp>
#include <nestim/solve/boundary/scan.hpp>
#include <nestim/solve/coordinates.hpp>

namespace nestim {
namespace {

// Under a density that only falls away from an end, every row gains as that end comes nearer,
// unless it is known only to lie on that side of some value.
bool end_at_their_limits(const Estimation& estimation, const Space& space, const Indices& pivots) {
  const Model& model = estimation.model();
  const Units& units = model.observations().units();
  const auto gains = [&](std::size_t i) {
    const std::optional<Side> side = model.parameter(i).pivot;
    return side && model.boundary().is_mode(i) && !space[i].lower.is_bound &&
           (pivots.size() == 1 || model.parameter(i).factor
                ? (side == Side::lower ? units.left_censored : units.right_censored)
                : units.censored()) == 0;
  };
  return std::ranges::all_of(pivots, gains) && units.interval_censored == 0 &&
         maximizes_likelihood(estimation.strategy()) && !model.problem().is_truncated();
}

// Most samples have one optimum, which Newton's method finds in a few steps.
void descend_nearby(Estimation& estimation, const Indices& coefficients, const Guess& guess,
                    Multistart& multistart) {
  // In the logarithm of the guessed gap, which is seldom off by a factor of 100. A descent that
  // goes further is on its way to an end, and the scan takes over.
  constexpr Interval usual_range{-4.5, 5};
  constexpr std::uint64_t budget_without_pivots = 60;

  const bool has_pivots = are_pivots(estimation.model(), coefficients);
  Effort effort = close_effort;
  Space space = guess.space;
  if (!has_pivots) effort.budget = budget_without_pivots;
  if (has_pivots && coefficients.size() == 1) {
    Transform& transform = space[coefficients[0]];
    if (transform.lower.u < usual_range.lower) transform.set_range(-1, usual_range.lower);
    if (transform.upper.u > usual_range.upper) transform.set_range(1, usual_range.upper);
    effort.stops_at_range = true;
  }
  const Solution end = estimation.local().minimize(space, guess.theta, effort);
  if (!end.has_converged()) return;
  const Optimality tested = estimation.local().test(guess.space, end.theta);
  if (tested.is_certified) multistart.offer(guess.space, tested);
}

// The profile of a pivot gets further minima from constraints, from truncation, from heavy rows,
// and from the ends of intervals that it passes. Many rows smooth those away.
bool may_have_rivals(const Model& model, const Space& space, const Indices& coefficients) {
  constexpr std::size_t most_rows = 2000;
  constexpr std::size_t most_intervals = 50;
  const Observations& observations = model.observations();
  if (coefficients.size() != 1 || !are_pivots(model, coefficients) ||
      observations.rows() > most_rows)
    return false;
  return has_constrained_scale(model.problem()) || space[coefficients[0]].lower.is_bound ||
         model.problem().is_truncated() || observations.summary().weights ||
         (observations.units().interval_censored > 0 && observations.rows() <= most_intervals);
}

std::optional<Finding> finding_of(const Model& model, std::size_t i, Approach approach) {
  using Kind = Finding::Kind;
  const std::optional<Side> side = model.parameter(i).pivot;
  if (approach == Approach::minimum) return std::nullopt;
  if (!side) return Finding{approach == Approach::recedes ? Kind::recedes : Kind::meets_rows, i};
  const double limit = model.boundary().limit(i) + model.origin(i);
  if (approach == Approach::plateau) return Finding{Kind::trades_off, i};
  if (approach == Approach::edge) return Finding{Kind::at_edge, i, limit};
  if (approach == Approach::recedes) return Finding{Kind::runs_away, i, -inward(*side) * infinity};
  // Only a density can be infinite. Probabilities creep up to a limit that no end attains.
  return Finding{model.boundary().units_at_limit(i) > 0 ? Kind::pole : Kind::runs_away, i, limit};
}

// A pivot at its pole is that value, and the rest are fitted to the values beyond it.
void estimate_at_poles(Estimation& estimation, Conclusion& result) {
  Indices poles;
  Indices held;
  for (const Finding& finding : result.diagnosis.findings) {
    held.push_back(finding.coefficient);
    if (finding.kind != Finding::Kind::pole) continue;
    poles.push_back(finding.coefficient);
    result.at.theta[finding.coefficient] = estimation.model().boundary().limit(finding.coefficient);
  }
  const TrimmedSample rest(estimation, poles);
  if (!rest.estimation) return;
  Vector theta = carried(result.at.theta, estimation.model(), rest.estimation->model());
  const Space space = start_anew(*rest.estimation, theta, result.space).space.holding(held);
  follow_shift(rest.estimation->model(), space, theta);
  const Optimality fitted = rest.estimation->local().descend(space, theta);
  result.diagnosis.has_estimates = fitted.is_certified;
  theta = carried(fitted.theta, rest.estimation->model(), estimation.model());
  for (const std::size_t i : space.moving()) result.at.theta[i] = theta[i];
}

std::optional<Conclusion> conclude_at(Estimation& estimation, const Indices& coefficients,
                                      Start start, std::span<const Approach> approaches) {
  Diagnosis known{.status = Status::unbounded, .has_estimates = false};
  for (std::size_t k = 0; k < coefficients.size(); ++k)
    if (const auto finding = finding_of(estimation.model(), coefficients[k], approaches[k]))
      known.findings.push_back(*finding);
  if (known.findings.empty()) return std::nullopt;
  if (std::ranges::count(approaches, Approach::pole) +
          std::ranges::count(approaches, Approach::recedes) ==
      0)
    return conclude_beside(estimation, std::move(start), std::move(known.findings));

  Conclusion result{{start.space, {{.theta = std::move(start.theta)}}}, std::move(known)};
  if (result.diagnosis.has(Finding::Kind::runs_away)) return result;
  result.diagnosis.value = not_a_number;
  if (result.diagnosis.has(Finding::Kind::pole)) estimate_at_poles(estimation, result);
  return result;
}

}  // namespace

bool are_pivots(const Model& model, const Indices& coefficients) {
  return std::ranges::all_of(coefficients,
                             [&](auto i) { return model.parameter(i).pivot.has_value(); });
}

Indices coefficients_of_boundary(const Estimation& estimation) {
  Indices coefficients;
  for (const std::size_t i : estimation.stages().front().variables)
    if (const Parameter& parameter = estimation.model().parameter(i);
        parameter.pivot || parameter.moves_support)
      coefficients.push_back(i);
  return coefficients;
}

std::optional<Conclusion> search_boundary(Estimation& estimation, const Indices& coefficients,
                                          const Guess& guess, Multistart& multistart) {
  const Model& model = estimation.model();
  std::vector<Approach> approaches;
  Vector theta = guess.from_data;
  if (end_at_their_limits(estimation, guess.space, coefficients)) {
    for (const std::size_t i : coefficients) theta[i] = guess.space[i].lower.theta;
    follow_shift(model, guess.space, theta);
    tell(estimation, "Every row gains as that end comes nearer, so it goes straight to its limit.");
    approaches.assign(coefficients.size(), Approach::edge);
    return conclude_at(estimation, coefficients, {guess.space, theta}, approaches);
  }

  SourceTeller tell_of(estimation, multistart);
  descend_nearby(estimation, coefficients, guess, multistart);
  tell_of("the guess");
  if (multistart.minima().empty()) tell(estimation, "No optimum lies near the guess.");
  if (!multistart.minima().empty() && !may_have_rivals(model, guess.space, coefficients))
    return std::nullopt;
  if (coefficients.size() == 1 && are_pivots(model, coefficients)) {
    tell(estimation, "The profile of that end was scanned, from the values to far away.");
    approaches = {scan_pivot(estimation, guess.space, coefficients[0], theta, multistart)};
  } else {
    tell(estimation, "The optimum was followed towards the values, behind a shrinking barrier.");
    approaches = follow_barrier(estimation, guess.space, coefficients, theta, multistart);
  }
  tell_of("there");
  return conclude_at(estimation, coefficients, {guess.space, theta}, approaches);
}

TrimmedSample::TrimmedSample(const Estimation& whole, const Indices& pivots)
    : counts(whole.model().sample().size()), sample(whole.model().sample()) {
  const Model& model = whole.model();
  for (const Segment& segment : model.observations().observed_segments()) {
    for (std::size_t i = 0; i < segment.count; ++i) {
      const auto is_met = [&](std::size_t pivot) {
        const auto limits = segment.limits_for(*model.parameter(pivot).pivot);
        return std::ranges::count(model.layout().cells[segment.cell], pivot) > 0 &&
               !limits.empty() && limits[i] == model.boundary().limit(pivot);
      };
      const std::size_t row = model.observations().source_row(segment.first + i);
      if (std::ranges::none_of(pivots, is_met)) counts[row] = sample.count(row);
    }
  }
  sample.counts = counts;
  estimation = whole.on(sample, pivots.size());
}

}  // namespace nestim
