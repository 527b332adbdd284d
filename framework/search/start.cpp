#include <algorithm>
#include <cmath>

#include <nestim/model/scales.hpp>
#include <nestim/search/curve_start.hpp>
#include <nestim/search/solver.hpp>
#include <nestim/search/start.hpp>

namespace nestim {

Start::Start(Landscape& landscape)
    : landscape_(landscape),
      model_(landscape.model()),
      theta_(model_.size()),
      scales_(model_.size()) {
  const Problem& problem = model_.problem();
  if (problem.has_curves() && !problem.squares)
    curve_start_ = std::make_unique<CurveStart>(model_, landscape.strategy());
  if (problem.squares && !landscape.is_least_squares()) {
    pilot_strategy_ = plain_strategy(problem, landscape.strategy());
    pilot_ = std::make_unique<Solver>(problem, pilot_strategy_);
  }
}

Start::~Start() = default;

void Start::place() {
  if (pilot_) {
    take_pilot();
  } else if (model_.problem().squares) {
    guess_curve();
  } else {
    guess_distribution();
  }
  if (!pilot_) take_plan();
  choose_scales();
  landscape_.point().reset(theta_, scales_);
  landscape_.point().save(guessed_);
  move_to_given_arguments();
}

// The axes of a distribution's own parameters come from the data, however far off a start is.
void Start::move_to_given_arguments() {
  Point& point = landscape_.point();
  for (const bool shifts : {true, false}) {
    for (const std::size_t coefficient : model_.free()) {
      const Parameter& parameter = model_.parameter(coefficient);
      if (!parameter.argument || !parameter.start || shifts != (parameter.role == NESTIM_SHIFT))
        continue;
      // One start serves all groups, and may not lie below the values of this one.
      const double theta = *parameter.start - model_.origin(coefficient);
      if (shifts && theta >= 0) continue;
      point.move_to_theta(coefficient, theta);
      if (shifts) follow_shift();
    }
  }
}

void Start::place_at(std::span<const double> theta) {
  theta_.assign(theta.begin(), theta.end());
  choose_scales();
  landscape_.point().reset(theta_, scales_);
}

bool Start::place_at_plan() {
  const auto& parameters = model_.problem().parameters;
  if (std::ranges::none_of(parameters, [](auto& each) { return each.start.has_value(); }))
    return false;
  take_plan();
  place_at(std::vector(theta_));
  return true;
}

void Start::guess_distribution() {
  const Problem& problem = model_.problem();
  const nestim_sample values = model_.sample_for_guess();
  double shift = not_a_number;
  if (problem.has_shift() && !problem.arguments[0].curve && !problem.has_factors()) {
    const std::size_t at = problem.arguments[0].parameter;
    const Parameter& parameter = problem.parameters[at];
    shift = parameter.fixed.value_or(infinity) - model_.origin(at);
    if (!(shift < 0) && !parameter.bounds.is_everything()) {
      shift = guess_parameters(problem.distribution, values)[0];
      shift = std::max(shift, (parameter.bounds.lower - model_.origin(at)) / 2);
      shift = std::min(shift, parameter.bounds.upper - model_.origin(at));
    }
    if (!(shift < 0)) shift = not_a_number;
  }
  Guess guess = guess_parameters(problem.distribution, values, shift);
  if (curve_start_) curve_start_->fit_curves(guess, theta_);
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient)
    if (const auto argument = model_.parameter(coefficient).argument)
      theta_[coefficient] = guess[*argument];
  if (problem.has_factors() && !problem.has_curves()) adjust_levels();
}

// A location or scale per level starts from the mean of its own rows.
void Start::adjust_levels() {
  const Problem& problem = model_.problem();
  const std::size_t described = problem.arguments[problem.described_argument()].parameter;
  if (!problem.parameters[described].factor) return;
  const nestim_sample& values = model_.observations().summary();
  std::vector<double> totals(theta_.size());
  std::vector<double> units(theta_.size());
  for (const Segment& segment : model_.observations().observed_segments()) {
    const std::size_t coefficient = model_.layout().cells[segment.cell][described];
    for (std::size_t i = 0; i < segment.count; ++i) {
      const double weight = segment.weights ? segment.weights[i] : 1;
      totals[coefficient] += weight * values.x[segment.first + i];
      units[coefficient] += weight;
    }
  }
  const double shift =
      problem.has_shift() ? theta_[model_.layout().cells[0][problem.arguments[0].parameter]] : 0;
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient) {
    if (units[coefficient] == 0) continue;
    const double mean = totals[coefficient] / units[coefficient];
    const double ratio = (mean - shift) / (values.mean - shift);
    const std::uint32_t role = problem.parameters[described].role;
    if (role == NESTIM_LOCATION) theta_[coefficient] += mean - values.mean;
    if (role == NESTIM_SCALE && ratio > 0) theta_[coefficient] *= ratio;
    if (role == NESTIM_LOG_SCALE && ratio > 0) theta_[coefficient] += std::log(ratio);
  }
}

void Start::guess_curve() {
  const Problem& problem = model_.problem();
  const nestim_sample& response = model_.observations().summary();
  const bool all_given = std::ranges::all_of(problem.parameters, [](const Parameter& parameter) {
    return parameter.start || parameter.fixed;
  });
  if (all_given) return;
  // The curve's parameters are the problem's, in order.
  std::vector<double> guess(problem.parameters.size(), not_a_number);
  model_.arguments().curve(0).start({response.x, response.rows}, guess.data());
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient) {
    const double value = guess[model_.layout().coefficients[coefficient].parameter];
    theta_[coefficient] = std::isfinite(value) ? value : 1;
  }
}

void Start::take_pilot() {
  const Verdict& verdict = pilot_->solve(model_.sample());
  const auto found = pilot_->landscape().point().theta();
  theta_.assign(found.begin(), found.end());
  const double spare =
      model_.observations().summary().units - static_cast<double>(model_.free().size());
  const double rss =
      std::isfinite(verdict.value) ? model_.squares().rss(theta_.data()) : not_a_number;
  for (Criterion& criterion : landscape_.criteria())
    criterion.view().set_pilot(theta_, std::sqrt(rss / std::max(spare, 1.0)));
  if (landscape_.strategy().names_a_minimizer()) take_plan();
}

void Start::take_plan() {
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient) {
    const Parameter& parameter = model_.parameter(coefficient);
    if (parameter.start && !parameter.argument) theta_[coefficient] = *parameter.start;
    if (parameter.fixed) theta_[coefficient] = *parameter.fixed - model_.origin(coefficient);
  }
}

void Start::choose_scales() {
  const Problem& problem = model_.problem();
  const nestim_sample& values = model_.observations().summary();
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient) {
    const std::uint32_t role = model_.parameter(coefficient).role;
    scales_[coefficient] = role == NESTIM_LOCATION || role == NESTIM_SCALE ? spread_of(values) : 1;
  }
  if (!problem.has_curves()) return;
  if (!problem.squares || pilot_ || std::ranges::count(theta_, 0.0) > 0) {
    Guess sizes{};
    for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
      const std::uint32_t role = problem.distribution.parameters()[k].role;
      sizes[k] = role == NESTIM_SHAPE || role == NESTIM_LOG_SCALE ? 1 : spread_of(values);
    }
    if (problem.squares) sizes[0] = spread_of(values);
    measure_scales(model_, theta_, sizes, scales_);
  }
  for (std::size_t coefficient = 0; coefficient < theta_.size(); ++coefficient) {
    if (model_.parameter(coefficient).argument || theta_[coefficient] == 0) continue;
    const double size = std::abs(theta_[coefficient]);
    const bool is_linear = model_.parameter(coefficient).linear;
    // The size of an intercept says only where the response has its zero.
    if (is_linear && !problem.squares) continue;
    // A nonlinear coefficient on a plateau has so little effect that its measure is absurd.
    const bool is_own_measure = problem.squares && !(pilot_ && is_linear);
    scales_[coefficient] = is_own_measure ? size : std::max(size, scales_[coefficient]);
  }
}

void Start::guess_from_cell(std::size_t cell) {
  const Problem& problem = model_.problem();
  const nestim_sample& all = model_.observations().summary();
  const auto rows =
      std::ranges::equal_range(model_.observations().observed_segments(), cell, {}, &Segment::cell);
  return_to_guess();
  if (rows.empty()) return;
  const std::size_t first = rows.front().first;
  nestim_sample values{.rows = rows.back().first + rows.back().count - first,
                       .x = all.x + first,
                       .weights = all.weights ? all.weights + first : nullptr};
  problem.kernels->describe(&values);
  const Guess guess = guess_parameters(problem.distribution, values);
  for (std::size_t k = 0; k < problem.arguments.size(); ++k)
    if (const std::size_t i = model_.layout().cells[cell][problem.arguments[k].parameter];
        !model_.parameter(i).fixed)
      landscape_.point().move_to_theta(i, guess[k]);
}

bool Start::follow_shift() {
  if (!model_.problem().is_identical()) return false;
  Point& point = landscape_.point();
  const Guess guess = guess_parameters(model_.problem().distribution,
                                       model_.observations().summary(), point.theta()[0]);
  for (const std::size_t coefficient : model_.free())
    if (coefficient > 0) point.move_to_theta(coefficient, guess[coefficient]);
  return true;
}

}  // namespace nestim
