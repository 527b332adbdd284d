#include <numeric>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/degenerate.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/kinks.hpp>
#include <nestim/solve/last_step.hpp>
#include <nestim/solve/objective_descent.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/optima.hpp>
#include <nestim/solve/runaway.hpp>
#include <nestim/solve/scatter.hpp>

namespace nestim {
namespace {

double unit_of(Estimation& estimation) { return estimation.model().likelihood().unit(); }

double near_one(Interval bounds) {
  if (bounds.lower >= 1) return bounds.lower + bounds.lower;
  return bounds.upper <= 1 ? bounds.upper - std::max(1.0, -bounds.upper) : 1;
}

// Wider bounds are only a way of saying that there are none.
bool is_box(Interval bounds) {
  constexpr double widest = 1e4;
  return bounds.upper - bounds.lower <= widest * std::max(1.0, std::abs(near_one(bounds)));
}

// Values have shown what derivatives could not, so no Newton step may follow.
void declare_minimum(Estimation& estimation, Conclusion& result) {
  Optimality& at = result.at;
  for (const std::size_t i : result.space.moving()) {
    const Transform& transform = result.space[i];
    const double u = transform.u_at(at.theta[i]);
    for (const double direction : {-1.0, 1.0})
      if (std::abs(transform.limit(direction).u - u) < 4 * epsilon * transform.size_at(u) &&
          std::ranges::count(at.active, i, &Optimality::Active::variable) == 0)
        at.active.push_back({i, direction});
  }
  at.is_certified = true;
  diagnose_by_derivatives(estimation, result);
  at.is_certified = false;
  // In a cusp no multiplier shows which constraints hold the point.
  Nesting& stages = estimation.local().stages();
  if (at.is_level() || !stages.expand(result.space, at.theta, 0) || !stages.is_feasible(0)) return;
  const Linearization& constraints = stages.constraints(0);
  for (std::size_t j = constraints.equalities(); j < constraints.count(); ++j) {
    if (!constraints.is_nil(j) || at.multipliers[constraints.index(j)] != 0) continue;
    result.diagnosis.constraints.push_back(constraints.index(j));
    result.diagnosis.status = Status::at_bound;
  }
}

// For a point that has no certificate. Returns one from which to go on, if it finds any.
std::optional<Vector> diagnose_by_values(Estimation& estimation, double first_unit,
                                         Conclusion& result) {
  LocalSearch& local = estimation.local();
  Optimality& at = result.at;
  const auto has_no_floor = [&] {
    return recognise_endless_fall(estimation, first_unit, result) ||
           (!at.is_level() && recognise_pole(estimation, result));
  };
  if (has_no_floor()) return std::nullopt;
  if (auto on = follow_fall(estimation, objective_start(estimation.model()), result);
      on || result.diagnosis.status == Status::unbounded)
    return on;
  if (!at.is_level()) {
    const Solution least = descend_along_kinks(local, result.space, at);
    if (Optimality there = local.test(result.space, least.theta); there.exists())
      at = std::move(there);
    diagnose_by_derivatives(estimation, result);
    if (at.is_certified) return at.theta;
    if (has_no_floor()) return std::nullopt;
    if (least.stop == Solution::Stop::out_of_budget) return at.theta;
  }

  const Neighbourhood found = probe_neighbourhood(local, result.space, at, 0);
  if (found.kind == Neighbourhood::Kind::lower) return found.lower.theta;
  if (found.kind == Neighbourhood::Kind::minimum) declare_minimum(estimation, result);
  if (found.kind == Neighbourhood::Kind::level) {
    result.diagnosis.status = Status::not_identified;
    for (const std::size_t i : result.space.moving())
      if (std::ranges::count(found.loose, i) > 0)
        result.diagnosis.findings.push_back({Finding::Kind::trades_off, i});
  }
  return std::nullopt;
}

Conclusion settle_in(Estimation& estimation, const Start& start) {
  constexpr int most_descents = 8;
  take_unit_from_start(estimation, start);
  const double first_unit = unit_of(estimation);
  Conclusion result{{start.space, {}}};
  limit_ranges(result.space);
  std::optional<Vector> from = start.theta;
  for (int descent = 0; from && descent < most_descents; ++descent) {
    result.at = descend_objective(estimation, result.space, *from, descent == 0);
    diagnose_by_derivatives(estimation, result);
    if (result.at.is_certified || !result.at.exists()) return result;
    from = diagnose_by_values(estimation, first_unit, result);
  }
  if (from) result.diagnosis = {.value = result.at.value};
  return result;
}

// No status may rest on the coordinates that the start happened to give.
Conclusion settle_from(Estimation& estimation, const Start& start) {
  constexpr int most_spaces = 12;  // each gains four digits or more
  Conclusion result = settle_in(estimation, start);
  if (!result.at.exists())
    if (const std::optional<Start> wider = start_within_reach(estimation, result))
      result = settle_in(estimation, *wider);
  for (int spaces = 1; result.at.exists() && result.diagnosis.status != Status::unbounded;
       ++spaces) {
    const Doubts doubts =
        is_minimum(result.diagnosis.status) ? take_last_step(estimation, result) : Doubts{};
    const std::optional<Start> finer = finer_start(estimation, result, doubts);
    if (finer && spaces < most_spaces) {
      result = settle_in(estimation, *finer);
      continue;
    }
    if (doubts.any()) result.diagnosis = {.value = result.at.value};
    for (const auto& missed : doubts.missed) result.diagnosis.constraints.push_back(missed.first);
    break;
  }
  return result;
}

// The start of the search that follows a named minimizer's has the scales of that one's start.
Start start_after_minimizer(Estimation& estimation, const Start& reached) {
  const Model& model = estimation.model();
  const Vector planned = objective_start(model);
  Start start = start_at(model, planned, objective_scales(model, planned));
  measure_zero_starts(estimation, start);
  start.theta = start.space.nearest(reached.theta, start.theta);
  return start;
}

// A start that is tiny makes any function look flat.
Conclusion settle_measured(Estimation& estimation, const Start& start) {
  Conclusion result = settle_from(estimation, start);
  const auto is_tiny = [&](std::size_t i) {
    if (!(result.space[i].scale < 1)) return false;
    if (result.diagnosis.status != Status::not_identified) return true;
    Vector theta = result.at.theta;
    theta[i] += result.space[i].scale;
    const Quadratic* beside = estimation.criterion().evaluate(theta, 0);
    return beside && rise_over({{}, beside->value, beside->rounding}, result.at) == 0;
  };
  if (is_optimum(result.diagnosis.status) || !result.at.exists() ||
      std::ranges::none_of(result.space.moving(), is_tiny))
    return result;
  Vector scales;
  for (const Transform& transform : result.space.transforms)
    scales.push_back(std::max(1.0, transform.scale));
  const double unit = unit_of(estimation);
  Conclusion wider = settle_from(estimation, start_at(estimation.model(), result.at.theta, scales));
  if (result.diagnosis.status == Status::unbounded
          ? wider.at.is_certified
          : is_better(wider.diagnosis, unit_of(estimation), result.diagnosis, unit))
    return wider;
  estimation.criterion().set_unit(unit);
  return result;
}

}  // namespace

Vector objective_start(const Model& model) {
  Vector theta;
  for (const Parameter& parameter : model.problem().parameters) {
    const Interval bounds = parameter.bounds;
    const double usual =
        is_box(bounds) ? std::midpoint(bounds.lower, bounds.upper) : near_one(bounds);
    theta.push_back(parameter.fixed.value_or(parameter.start.value_or(usual)));
  }
  return theta;
}

Vector objective_scales(const Model& model, const Vector& theta) {
  Vector scales;
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    const double width = parameter.bounds.upper - parameter.bounds.lower;
    const bool is_boxed = !parameter.start && is_box(parameter.bounds) && width > 0;
    scales.push_back(is_boxed ? width / 2 : theta[i] != 0 ? std::abs(theta[i]) : 1);
  }
  return scales;
}

void take_unit_from_start(Estimation& estimation, const Start& start) {
  Criterion& criterion = estimation.criterion();
  if (unit_of(estimation) != 1) criterion.set_unit(1);
  const Quadratic* model =
      start.space.is_raw ? nullptr : criterion.evaluate(start.theta, NESTIM_GRADIENT);
  if (!model) return;
  // On a plateau or a saddle the slope says nothing.
  constexpr double least_share = 1e-3;
  double unit = least_share * std::abs(model->value);
  for (const std::size_t i : start.space.moving()) {
    const Transform& transform = start.space[i];
    unit = std::max(unit, std::abs(model->gradient[i]) * transform.scale *
                              transform.size_at(transform.u_at(start.theta[i])));
  }
  if (is_sound_unit(unit)) criterion.set_unit(unit);
}

Conclusion settle_objective(Estimation& estimation, Start start) {
  measure_zero_starts(estimation, start);
  return settle_measured(estimation, start);
}

Conclusion search_objective(Estimation& estimation, const Start& start) {
  constexpr std::size_t restarts = 16;
  const Model& model = estimation.model();
  Conclusion best = settle_objective(estimation, start);
  double unit = unit_of(estimation);
  const bool has_starts = std::ranges::all_of(
      model.free(), [&](std::size_t i) { return model.parameter(i).start.has_value(); });
  // Starts at which the objective has no value are a mistake to be told of.
  const auto is_over = [&] {
    const bool is_on_plateau = best.diagnosis.status == Status::not_identified &&
                               best.diagnosis.findings.size() == model.free().size() &&
                               best.at.theta == start.theta;
    return has_starts && !is_on_plateau &&
           (best.at.exists() || !estimation.criterion().evaluate(start.theta, 0));
  };
  tell_outcome(estimation, "The descent from the start", best.diagnosis);
  if (is_over()) return best;
  const Scatter scatter(start, restarts,
                        RandomStream(estimation.strategy().seed, 0, substream_of_objective));
  for (std::size_t restart = 0; restart < restarts && !is_over(); ++restart) {
    Conclusion next = settle_objective(estimation, {start.space, scatter[restart]});
    const bool is_first = !best.at.exists() && next.at.exists();
    if (!is_first && !is_better(next.diagnosis, unit_of(estimation), best.diagnosis, unit))
      continue;
    best = std::move(next);
    unit = unit_of(estimation);
  }
  if (unit != unit_of(estimation)) estimation.criterion().set_unit(unit);
  tell_outcome(estimation,
               has_starts ? "So points about it were tried in turn, and the search"
                          : "A variable has no start, so scattered points were tried too. The best",
               best.diagnosis);
  return best;
}

Conclusion diagnose_objective(Estimation& estimation, const Start& reached) {
  constexpr double near_share = 1e-5;  // of a large change
  Conclusion result = settle_measured(estimation, start_after_minimizer(estimation, reached));
  Diagnosis& diagnosis = result.diagnosis;
  if (diagnosis.status == Status::unbounded) return result;
  const Optimality own = estimation.local().test(result.space, reached.theta);
  const auto is_near = [&](std::size_t i) {
    const Transform& transform = result.space[i];
    const double u = transform.u_at(own.theta[i]);
    return std::abs(transform.u_at(result.at.theta[i]) - u) < near_share * transform.size_at(u);
  };
  const auto has_slight_move = [&](std::size_t i) {
    return std::abs(result.at.theta[i] - own.theta[i]) <
           slight_move + near_share * near_share * std::abs(own.theta[i]);
  };
  const double gain = own.value - result.at.value;
  const Indices moving = result.space.moving();
  const bool is_close =
      gain < 2 * negligible_gain + 4 * own.rounding || std::ranges::all_of(moving, is_near);
  // Those shares mean little after a far start.
  const bool is_slight =
      gain < negligible_gain * std::max(1 / unit_of(estimation), std::abs(own.value)) +
                 4 * own.rounding ||
      std::ranges::all_of(moving, has_slight_move);
  if (!own.exists() || !is_close || !is_slight) {
    diagnosis.clear();
    diagnosis.gain = gain;
    result.at = own;
  }
  diagnosis.value = result.at.value = own.value;
  result.at.theta = own.theta;
  return result;
}

}  // namespace nestim
