#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/scatter.hpp>

namespace nestim {
namespace {

double unit_of(Estimation& estimation) { return estimation.model().likelihood().unit(); }

bool is_sound_unit(double unit) { return unit > 1e-280 && unit < 1e280; }

// False if the unit is near enough already, or the point suggests none.
bool take_unit_from(Estimation& estimation, const Optimality& at) {
  // Each is the negligible gain's share of something, over that gain.
  constexpr double of_bend = 1e-4, of_value = 1e-6, of_rounding = 1e7;
  constexpr double leeway = 4;
  if (!at.exists()) return false;
  const double bend = std::isfinite(at.least_bend) ? at.least_bend : 0;
  const double factor =
      std::max({of_bend * bend, of_value * std::abs(at.value), of_rounding * at.rounding});
  const double unit = factor * unit_of(estimation);
  if ((factor > 1 / leeway && factor < leeway) || !is_sound_unit(unit)) return false;
  estimation.criterion().set_unit(unit);
  return true;
}

// A variable that runs off then ends on a range limit, and not in an overflow.
void limit_ranges(Space& space) {
  constexpr double farthest = 1e100;
  for (Transform& transform : space.transforms)
    for (const double direction : {-1.0, 1.0})
      if (std::isinf(transform.limit(direction).u))
        transform.set_range(direction, direction * farthest);
}

Conclusion settle_in(Estimation& estimation, const Space& space, Vector theta) {
  constexpr int most_units = 4, most_diagnoses = 3;
  LocalSearch& local = estimation.local();
  Conclusion result{{space, {}}};
  for (int round = 1;; ++round) {
    result.at = local.descend(result.space, theta);
    for (int units = 1; units < most_units && take_unit_from(estimation, result.at); ++units) {
      result.at = local.test(result.space, result.at.theta);
      if (!result.at.is_certified) result.at = local.descend(result.space, result.at.theta);
    }
    theta = result.at.theta;
    diagnose(estimation, result);
    // The diagnosis may have gone on to another point, which needs its own unit.
    if (result.at.theta == theta || round == most_diagnoses ||
        !take_unit_from(estimation, result.at))
      return result;
    theta = result.at.theta;
  }
}

// The arithmetic has ended the search, but only after a fall that no minimum could be meant by.
void recognise_endless_fall(double first_unit, double unit, Diagnosis& diagnosis) {
  constexpr double endless = 1e80;
  if (diagnosis.status != Status::not_converged ||
      !(diagnosis.value * unit < -endless * first_unit))
    return;
  diagnosis = {.status = Status::unbounded, .has_estimates = false, .value = not_a_number};
  diagnosis.cause =
      "No finite optimum exists: the objective falls without limit. Give bounds or constraints.";
}

}  // namespace

Vector objective_start(const Model& model) {
  Vector theta;
  for (const Parameter& parameter : model.problem().parameters) {
    const auto [lower, upper] = parameter.bounds;
    double usual = 1;
    if (lower >= usual) usual = lower + std::max(1.0, lower);
    if (upper <= usual) usual = upper - std::max(1.0, -upper);
    if (std::isfinite(upper - lower)) usual = std::midpoint(lower, upper);
    theta.push_back(parameter.fixed.value_or(parameter.start.value_or(usual)));
  }
  return theta;
}

Vector objective_scales(const Model& model, const Vector& theta) {
  Vector scales;
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    const double width = parameter.bounds.upper - parameter.bounds.lower;
    const bool is_boxed = !parameter.start && std::isfinite(width) && width > 0;
    scales.push_back(is_boxed ? width / 2 : theta[i] != 0 ? std::abs(theta[i]) : 1);
  }
  return scales;
}

void take_unit_from_start(Estimation& estimation, const Start& start) {
  Criterion& criterion = estimation.criterion();
  criterion.set_unit(1);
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
  // Of the start's unit: most optima call for about so little, and need no second descent.
  constexpr double first_share = 1e-7;
  if (std::exchange(start.space.is_raw, false))
    start = start_at(estimation.model(), start.theta,
                     objective_scales(estimation.model(), objective_start(estimation.model())));
  take_unit_from_start(estimation, start);
  const double first_unit = unit_of(estimation);
  estimation.criterion().set_unit(first_share * first_unit);
  limit_ranges(start.space);
  Conclusion result = settle_in(estimation, start.space, start.theta);

  // A start that is tiny makes any function look flat.
  const auto is_tiny = [&](std::size_t i) { return start.space[i].scale < 1; };
  if (!is_optimum(result.diagnosis.status) && result.at.exists() && result.at.is_flat() &&
      std::ranges::any_of(start.space.moving(), is_tiny)) {
    Vector scales;
    for (const Transform& transform : start.space.transforms)
      scales.push_back(std::max(1.0, transform.scale));
    start = start_at(estimation.model(), result.at.theta, scales);
    limit_ranges(start.space);
    result = settle_in(estimation, start.space, start.theta);
  }
  recognise_endless_fall(first_unit, unit_of(estimation), result.diagnosis);
  return result;
}

Conclusion search_objective(Estimation& estimation, const Start& start) {
  constexpr std::size_t restarts = 16;
  constexpr std::uint64_t substream = 3;  // that of no other source of starts
  const Model& model = estimation.model();
  Conclusion best = settle_objective(estimation, start);
  double unit = unit_of(estimation);
  const bool has_starts = std::ranges::all_of(
      model.free(), [&](std::size_t i) { return model.parameter(i).start.has_value(); });
  // Starts at which the objective has no value are a mistake to be told of.
  const auto is_over = [&] {
    return has_starts && (best.at.exists() || !estimation.criterion().evaluate(start.theta, 0));
  };
  tell_outcome(estimation, "The descent from the start", best.diagnosis);
  if (is_over()) return best;
  const Scatter scatter(start, restarts, RandomStream(estimation.strategy().seed, 0, substream));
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

Conclusion judge_objective(Estimation& estimation, const Start& reached) {
  constexpr double near_share = 1e-5;  // of a large change
  Conclusion result = settle_objective(estimation, reached);
  Diagnosis& diagnosis = result.diagnosis;
  if (diagnosis.status == Status::unbounded) return result;
  const Optimality own = estimation.local().test(result.space, reached.theta);
  const auto is_near = [&](std::size_t i) {
    const Transform& transform = result.space[i];
    const double u = transform.u_at(own.theta[i]);
    return std::abs(transform.u_at(result.at.theta[i]) - u) < near_share * transform.size_at(u);
  };
  const double gain = own.value - result.at.value;
  if (!own.exists() || !(gain < 2 * negligible_gain + 4 * own.rounding ||
                         std::ranges::all_of(result.space.moving(), is_near))) {
    diagnosis.clear();
    diagnosis.gain = gain;
    result.at = own;
  }
  diagnosis.value = result.at.value = own.value;
  result.at.theta = own.theta;
  return result;
}

}  // namespace nestim
