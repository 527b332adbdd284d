#include <nestim/model/guess.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve_start.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/random/start.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/solve/start.hpp>
#include <nestim/solve/typed_starts.hpp>

namespace nestim {
namespace {

// NaN unless the plan fixes it.
double fixed_shift(const Model& model) {
  const Problem& problem = model.problem();
  if (!problem.has_shift() || problem.arguments[0].curve || problem.has_factors())
    return not_a_number;
  const std::size_t at = problem.arguments[0].parameter;
  return problem.parameters[at].fixed.value_or(not_a_number) - model.origin(at);
}

// A location or scale per level starts from the mean of its own rows.
void adjust_levels(const Model& model, Vector& theta) {
  const Problem& problem = model.problem();
  const std::size_t described = problem.arguments[problem.described_argument()].parameter;
  if (!problem.parameters[described].factor) return;
  const nestim_sample& values = model.observations().summary();
  Vector totals(theta.size());
  Vector units(theta.size());
  for (const Segment& segment : model.observations().observed_segments()) {
    const std::size_t coefficient = model.layout().cells[segment.cell][described];
    for (std::size_t i = 0; i < segment.count; ++i) {
      const double weight = segment.weight(i);
      totals[coefficient] += weight * values.x[segment.first + i];
      units[coefficient] += weight;
    }
  }
  const double shift =
      problem.has_shift() ? theta[model.layout().cells[0][problem.arguments[0].parameter]] : 0;
  const std::uint32_t role = problem.parameters[described].role;
  for (std::size_t i = 0; i < theta.size(); ++i) {
    if (units[i] == 0) continue;
    const double mean = totals[i] / units[i];
    const double ratio = (mean - shift) / (values.mean - shift);
    if (role == NESTIM_LOCATION) theta[i] += mean - values.mean;
    if (role == NESTIM_SCALE && ratio > 0) theta[i] *= ratio;
    if (role == NESTIM_LOG_SCALE && ratio > 0) theta[i] += std::log(ratio);
  }
}

// Pivots come first, since the others follow them unless they have starts too.
void move_to_planned_arguments(const Model& model, Start& start) {
  for (const bool pivots : {true, false}) {
    for (const std::size_t i : model.free()) {
      const Parameter& parameter = model.parameter(i);
      if (!parameter.argument || !parameter.start || pivots != parameter.pivot.has_value())
        continue;
      // One start serves all groups, and may leave out values of this one.
      const double theta = *parameter.start - model.origin(i);
      if (pivots && model.boundary().gap(i, theta) <= 0) continue;
      start.theta[i] = start.space[i].nearest(theta);
      if (pivots) follow_shift(model, start.space, start.theta);
    }
  }
}

// A plugin's guess holds all the values, but a fixed parameter, a bound or a formula can undo that.
// Ever longer steps of single coefficients then widen the least gap, until it is a usual one.
void clear_of_rows(Model& model, Start& start) {
  constexpr double first_step = 0.125;  // in u: short, so as to keep what is good in the guess
  constexpr int most_rounds = 12;       // to 256 of a coefficient's scales
  const auto moves_support = [&](std::size_t i) {
    return model.parameter(i).moves_support && !model.parameter(i).pivot;
  };
  if (std::ranges::none_of(model.free(), moves_support)) return;
  double gap = model.boundary().least_gap(model.density(), start.theta.data());
  if (gap > 0) return;

  const nestim_sample& values = model.observations().summary();
  const double usual_gap = spread_of(values) / values.units;
  for (int round = 0; round < most_rounds; ++round) {
    for (const std::size_t i : model.free()) {
      for (const double step : {first_step, -first_step}) {
        if (gap > usual_gap || !moves_support(i)) continue;
        Vector theta = start.theta;
        theta[i] =
            start.space[i].nearest_at(start.space[i].u_at(theta[i]) + std::ldexp(step, round));
        const double wider = model.boundary().least_gap(model.density(), theta.data());
        if (!(wider > gap)) continue;
        gap = wider;
        start.theta = std::move(theta);
      }
    }
  }
}

}  // namespace

Guesser::Guesser(Estimation& estimation) : estimation_(estimation), model_(estimation.model()) {
  const Problem& problem = model_.problem();
  if (problem.random) {
    random_start_ = std::make_unique<RandomStart>(estimation);
  } else if (problem.is_typed) {
    typed_starts_ = std::make_unique<TypedStarts>(estimation);
  } else if (!problem.is_least_squares) {
    if (problem.has_curves())
      curve_start_ = std::make_unique<CurveStart>(model_, estimation.strategy());
  } else if (!estimation.is_least_squares()) {
    pilot_strategy_ = plain_strategy(problem, estimation.strategy());
    pilot_ = std::make_unique<Solver>(problem, pilot_strategy_, nullptr,
                                      estimation.audience().of(Phase::pilot));
  }
}

Guesser::~Guesser() = default;

void Guesser::guess(Guess& guess) {
  if (pilot_) {
    guess.pilot = fit_pilot();
    guess.theta = guess.pilot.theta;
  } else if (model_.problem().objective) {
    guess.theta = objective_start(model_);
  } else if (random_start_) {
    guess.theta = random_start_->first();
  } else if (typed_starts_) {
    guess.theta = typed_starts_->first();
  } else {
    guess.theta = estimation_.is_least_squares() ? guess_curve() : guess_distribution();
  }
  // A pilot has begun at the plan's starts, but a minimizer that the plan names must do so itself.
  if (!pilot_ || estimation_.strategy().names_a_minimizer())
    move_to_planned_starts(model_, guess.theta);

  lay_space(model_, scales_at(estimation_, guess.theta), guess);
  clear_of_rows(model_, guess);
  guess.from_data = guess.theta;
  if (!model_.problem().is_least_squares) guess.pilot.theta = guess.theta;
  move_to_planned_arguments(model_, guess);
}

Vector Guesser::guess_distribution() {
  const Problem& problem = model_.problem();
  const Vector arguments = guess_parameters(
      problem.distribution, model_.density().condensed_summary(), fixed_shift(model_));
  if (curve_start_) return curve_start_->first(arguments);
  Vector theta(model_.size());
  for (std::size_t i = 0; i < theta.size(); ++i)
    if (const auto argument = model_.parameter(i).argument) theta[i] = arguments[*argument];
  if (problem.has_factors()) adjust_levels(model_, theta);
  return theta;
}

// Where a compiled curve has no start of its own, 1 holds the place until the search draws one.
Vector Guesser::guess_curve() {
  Vector theta(model_.size(), 1);
  const auto has_start = [&](std::size_t i) { return model_.parameter(i).start.has_value(); };
  if (std::ranges::all_of(model_.free(), has_start)) return theta;

  // The curve's parameters are the problem's, in order.
  const nestim_sample& response = model_.observations().summary();
  Vector own(model_.problem().parameters.size(), not_a_number);
  model_.likelihood().arguments().curve(0).start({response.x, response.rows}, own.data());
  for (const std::size_t i : model_.free())
    if (const double value = own[model_.layout().coefficients[i].parameter]; std::isfinite(value))
      theta[i] = value;
  return theta;
}

Pilot Guesser::fit_pilot() {
  const bool has_value = std::isfinite(pilot_->solve(model_.sample()).value);
  Pilot pilot{pilot_->conclusion().at.theta};
  const double spare =
      model_.observations().summary().units - static_cast<double>(model_.free().size());
  if (has_value)
    pilot.sd = std::sqrt(model_.likelihood().least_squares()->rss(pilot.theta.data()) /
                         std::max(spare, 1.0));
  return pilot;
}

void move_to_planned_starts(const Model& model, Vector& theta) {
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const Parameter& parameter = model.parameter(i);

    if (parameter.start && !parameter.argument) theta[i] = *parameter.start;
    if (parameter.fixed) theta[i] = *parameter.fixed - model.origin(i);
  }
}

bool follow_shift(const Model& model, const Space& space, Vector& theta) {
  const Problem& problem = model.problem();
  if (!problem.is_iid() || !problem.has_shift()) return false;
  const Vector guess =
      guess_parameters(problem.distribution, model.observations().summary(), theta[0]);
  for (const std::size_t i : model.free())
    if (!model.parameter(i).pivot) theta[i] = space[i].nearest(guess[i]);
  return true;
}

}  // namespace nestim
