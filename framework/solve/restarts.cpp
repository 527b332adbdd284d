#include <nestim/model/guess.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/restarts.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

// Rows that are censored on one side do little to smooth the criterion.
double telling_rows(const Model& model) {
  const Units& units = model.observations().units();
  return std::min(static_cast<double>(model.observations().rows()),
                  units.exact + units.interval_censored);
}

}  // namespace

double effective_rows(Estimation& estimation, Multistart& multistart) {
  constexpr double variance_of_one_row = 2;  // of a logarithm, in the three-parameter families
  constexpr std::size_t most_unknowns = 9;   // more are levels or covariates, which add no optima
  if (!multistart.is_best_certified()) return 1;
  const Minimum& minimum = multistart.minima().front();
  // A location and a scale alone leave one optimum.
  const Model& model = estimation.model();
  const std::size_t unknowns = model.free().size();
  if (model.size() - (model.problem().residual_sd ? 1 : 0) <= 2 || unknowns < 2 ||
      unknowns > most_unknowns)
    return infinity;

  LocalSearch& local = estimation.local();
  if (!local.last_test().was_of(minimum.space, minimum.at.theta))
    local.test(minimum.space, minimum.at.theta);
  const Vector variances = local.last_test().variances();
  double product = 1;
  int logarithms = 0;
  for (std::size_t i = 0; i < variances.size(); ++i) {
    if (variances[i] == 0 || !minimum.space[i].is_logarithmic) continue;
    product *= variances[i];
    ++logarithms;
  }
  if (logarithms == 0) return infinity;
  // Counts make an optimum sharper, but not the only one.
  const nestim_sample& values = model.observations().summary();
  const double repeats = std::max(1.0, values.units / static_cast<double>(values.rows));
  return variance_of_one_row / std::pow(product, 1.0 / logarithms) / repeats;
}

void restart_from_plan(Estimation& estimation, const Guess& guess, Multistart& multistart) {
  // Starts that fit so many times worse are beside no optimum, and are tried only for want of one.
  constexpr double far_worse = 4;
  Vector theta = guess.theta;
  move_to_planned_starts(estimation.model(), theta);
  if (theta == guess.theta) return;
  if (multistart.is_best_certified()) {
    LeastSquares& squares = *estimation.model().likelihood().least_squares();
    const double least = squares.rss(multistart.minima().front().at.theta.data());
    if (!(squares.rss(theta.data()) < far_worse * least)) return;
  }
  const Start start = start_anew(estimation, theta, guess.space);
  multistart.descend_from(start.space, start.theta);
}

void restart_from_priors(Estimation& estimation, const Guess& guess, Multistart& multistart) {
  constexpr double half = 0.5;
  constexpr Effort roughly{same_minimum, 50};
  const Model& model = estimation.model();
  if (estimation.criterion().estimator().is(NESTIM_IS_LIKELIHOOD) || !model.problem().has_curves())
    return;
  Vector theta = guess.theta;
  Indices held;
  for (const std::size_t i : model.free()) {
    const std::optional<Prior>& prior = model.parameter(i).prior;
    if (!prior || model.parameter(i).argument || !prior->distribution.has_quantiles()) continue;
    const auto parameters = as_one_row(prior->parameters);
    if (prior->distribution.quantiles({.rows = 1, .x = &half, .parameters = parameters.data()},
                                      &theta[i]))
      held.push_back(i);
  }
  if (held.empty()) return;
  // The rest suited the least-squares fit, and must first suit these.
  const Start start = start_anew(estimation, theta, guess.space);
  const Solution rest =
      estimation.local().minimize(start.space.holding(held), start.theta, roughly);
  if (rest.exists()) multistart.descend_from(start.space, rest.theta);
}

void restart_from_family(Estimation& estimation, const Guess& guess, double effective_rows,
                         Multistart& multistart) {
  const Model& model = estimation.model();
  if (!model.problem().is_iid()) return;
  // The plugin may judge by their number whether the rows can have further optima.
  nestim_sample values = model.observations().summary();
  values.units = std::min(telling_rows(model), effective_rows);
  values.sd = spread_of(values);
  Vector theta = guess.from_data;
  for (std::size_t index = 1; model.problem().distribution.start(values, index, theta.data());
       ++index)
    multistart.descend_from(guess.space, guess.space.nearest(theta, guess.theta));
}

void restart_from_levels(Estimation& estimation, const Guess& guess, Multistart& multistart) {
  constexpr std::size_t most_cells = 8;  // among more, no one level can pull the centre to itself
  const Model& model = estimation.model();
  const Problem& problem = model.problem();
  const Observations& observations = model.observations();
  const std::size_t cells = model.layout().cells.size();
  if (cells == 1 || cells > most_cells || problem.has_curves() ||
      problem.parameters[problem.arguments[0].parameter].factor)
    return;

  std::vector<const double*> data;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const auto rows =
        std::ranges::equal_range(observations.observed_segments(), cell, {}, &Segment::cell);
    if (rows.empty()) continue;
    const std::size_t first = rows.front().first;
    const nestim_sample values =
        observations.summary_of(first, rows.back().first + rows.back().count - first, data);
    const Vector own = guess_parameters(problem.distribution, values);
    Vector theta = guess.from_data;
    for (std::size_t k = 0; k < own.size(); ++k)
      theta[model.layout().cells[cell][problem.arguments[k].parameter]] = own[k];
    multistart.descend_from(guess.space, guess.space.nearest(theta, guess.theta));
  }
}

bool restart_at_random(Estimation& estimation, const Guess& guess, double effective_rows,
                       Multistart& multistart) {
  // Standard errors of a quarter leave no room for an optimum that the guess would miss.
  constexpr double plenty_of_rows = 32;
  constexpr std::uint64_t restarts = 8;
  // In u. Sharp optima, which lie at small values of a logarithm, are the easier to miss. A curve's
  // coefficient has already been fitted to the rows.
  constexpr Interval of_logarithm{1, -2.5};
  constexpr Interval of_argument{-1, 1};
  constexpr Interval of_curve{-0.05, 0.05};

  const Model& model = estimation.model();
  if (effective_rows > plenty_of_rows && multistart.is_best_certified()) return false;
  if (guess.theta != guess.from_data) multistart.descend_from(guess.space, guess.from_data);
  for (std::uint64_t restart = 1; restart <= restarts; ++restart) {
    RandomStream random(estimation.strategy().seed, restart);
    Vector theta = guess.from_data;
    for (const std::size_t i : model.free()) {
      // Each coefficient visits each part of its range once, in an order of its own.
      const std::uint64_t part = restart * (2 * i + 1) % restarts;
      const Transform& transform = guess.space[i];
      Interval range = model.parameter(i).argument ? of_argument : of_curve;
      if (transform.is_logarithmic) range = of_logarithm;
      const double share = (static_cast<double>(part) + random.uniform()) / restarts;
      theta[i] = transform.nearest_at(transform.u_at(theta[i]) +
                                      std::lerp(range.lower, range.upper, share));
    }
    multistart.descend_from(guess.space, theta);
  }
  return true;
}

}  // namespace nestim
