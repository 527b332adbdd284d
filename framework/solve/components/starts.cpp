#include <numeric>

#include <nestim/model/guess.hpp>
#include <nestim/solve/components/starts.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
ComponentStarts::ComponentStarts(Estimation& estimation)
    : estimation_(estimation),
      model_(estimation.model()),
      sites_(estimation),
      numbering_(estimation, sites_),
      spikes_(estimation.model()),
      jumps_(estimation, spikes_),
      multistart_(estimation.local()) {
  sites_.bind();
  multistart_.admit([this](const Vector& theta) {
    const bool is_spike = spikes_.at(theta);
    has_met_spikes_ |= is_spike;
    return !is_spike;
  });
}

const std::vector<Minimum>& ComponentStarts::minima(const Vector& first, const Start& guess) {
  guess_ = &guess;
  if (first != guess.theta || !model_.problem().is_iid()) descend(first);
  const std::vector<Vector> guesses = guesses_for(model_.observations().summary());
  for (const Vector& arguments : guesses)
    descend_in_each_order(sites_.coefficients_for({sites_.size(), arguments}, guess.theta));
  if (model_.problem().has_curves()) restart_from_few_rows(guesses);
  if (model_.problem().has_factors()) restart_in_levels();
  return multistart_.minima();
}

// A shift is given to the distribution, which keeps it.
std::vector<Vector> ComponentStarts::guesses_for(nestim_sample values) const {
  const Distribution& distribution = model_.problem().distribution;
  values.sd = spread_of(values);
  const Argument& shift = model_.problem().arguments[0];
  const bool is_given = model_.problem().has_shift() && model_.problem().is_iid();
  std::vector<Vector> guesses{guess_parameters(
      distribution, values, is_given ? guess_->theta[shift.parameter] : not_a_number)};
  for (Vector next = guesses[0]; distribution.start(values, guesses.size(), next.data());)
    guesses.push_back(next);
  return guesses;
}

void ComponentStarts::descend(const Vector& theta) {
  const Vector within = guess_->space.nearest(theta, guess_->theta);
  const Start start = model_.problem().has_curves() ? start_anew(estimation_, within, guess_->space)
                                                    : Start{guess_->space, within};
  if (!jumps_.exist()) {
    multistart_.descend_from(start.space, start.theta);
    return;
  }
  const Minimum end = jumps_.descend(start.space, start.theta);
  multistart_.offer(end.space, end.at);
}

void ComponentStarts::descend_in_each_order(const Vector& theta) {
  descend(theta);
  if (!model_.problem().may_tell_components_apart()) return;
  for (std::size_t index = 0; index < model_.problem().distribution.exchange_count(); ++index)
    descend(numbering_.exchanged(guess_->space, theta, index));
}

// Each level may need a start of its own: first all at once, and then each beside the best so far.
void ComponentStarts::restart_in_levels() {
  constexpr std::size_t most_cells = 16;  // the descents grow with their number, and so does each
  const Observations& observations = model_.observations();
  const std::size_t cells = model_.layout().cells.size();
  std::vector<std::vector<Vector>> guesses(cells);
  std::vector<const double*> data;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const auto rows =
        std::ranges::equal_range(observations.observed_segments(), cell, {}, &Segment::cell);
    if (rows.empty()) return;
    const std::size_t first = rows.front().first;
    guesses[cell] = guesses_for(
        observations.summary_of(first, rows.back().first + rows.back().count - first, data));
  }

  Sites::Arguments arguments(sites_.size());
  for (std::size_t index = 0; index < guesses[0].size(); ++index) {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      const std::vector<Vector>& own = guesses[sites_.cell(site)];
      arguments[site] = own[index % own.size()];
    }
    descend_in_each_order(sites_.coefficients_for(arguments, guess_->theta));
  }
  for (std::size_t cell = 0; cell < cells && cells <= most_cells; ++cell) {
    for (const Vector& guess : guesses[cell]) {
      if (multistart_.minima().empty()) return;
      const Vector best = multistart_.minima().front().at.theta;
      arguments = sites_.arguments_at(best);
      for (std::size_t site = 0; site < sites_.size(); ++site)
        if (sites_.cell(site) == cell) arguments[site] = guess;
      descend(sites_.coefficients_for(arguments, best));
    }
  }
}

// What each row suggests for the component's described argument.
bool ComponentStarts::suggest(const nestim_component& component,
                              std::vector<double>& targets) const {
  const Problem& problem = model_.problem();
  const nestim_sample& values = model_.observations().summary();
  const nestim_parameter& own = problem.distribution.parameters()[component.described];
  const nestim_parameter& first = problem.distribution.parameters()[problem.described_argument()];
  targets.assign(values.x, values.x + values.rows);
  std::vector<double> weights(values.rows);
  if (own.role == first.role && own.lower == first.lower && own.upper == first.upper &&
      problem.distribution.suggest({.rows = values.rows, .x = values.x, .data = values.data},
                                   targets.data(), weights.data()))
    return true;
  if (own.role == NESTIM_LOG_SCALE)
    for (double& target : targets) target = std::log(target);
  return own.role != NESTIM_SHAPE && std::ranges::all_of(targets, [&](double target) {
           return target > own.lower && target < own.upper;
         });
}

// Curves that cross are not found from constants. Here each passes through a few rows of its own.
void ComponentStarts::restart_from_few_rows(const std::vector<Vector>& guesses) {
  constexpr std::size_t restarts_for_each = 12;
  constexpr double of_the_rest =
      0.01;  // the weight, beside one such row, that keeps levels defined
  const Problem& problem = model_.problem();
  const nestim_sample& values = model_.observations().summary();
  const auto rows = static_cast<double>(values.rows);
  std::vector<std::size_t> by_value(values.rows);
  std::iota(by_value.begin(), by_value.end(), 0);
  std::ranges::stable_sort(by_value, {}, [&](std::size_t row) { return values.x[row]; });

  std::vector<std::pair<std::size_t, std::vector<double>>> curves;
  for (const nestim_component& component : problem.distribution.components())
    if (std::vector<double> targets;
        problem.arguments[component.described].curve && suggest(component, targets))
      curves.emplace_back(component.described, std::move(targets));
  const Vector even = sites_.coefficients_for({sites_.size(), guesses[0]}, guess_->theta);
  RandomStream random(estimation_.strategy().seed);
  for (std::size_t restart = 0; restart < restarts_for_each * curves.size(); ++restart) {
    Vector theta = even;
    for (const auto& [argument, targets] : curves) {
      std::vector<double> weights(values.rows, of_the_rest);
      for (std::size_t k = 0; k <= problem.arguments[argument].curve->parameters.size(); ++k)
        weights[by_value[random.below(values.rows)]] += rows;
      sites_.fit_curve(argument, targets, weights, theta);
    }
    descend(theta);
  }
}

}  // namespace nestim
