#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/random/all_or_none.hpp>
#include <nestim/solve/random/diagnose.hpp>
#include <nestim/solve/random/search.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Whether the value falls from there to the best minimum as a parabola does.
bool is_in_bowl_of_best(Multistart& multistart, const Vector& theta) {
  constexpr double near = 30;    // a few standard errors in each coefficient
  constexpr double slack = 0.1;  // of the quarter that a parabola has left halfway
  if (multistart.minima().empty() || !multistart.minima().front().at.has_converged()) return false;
  const Space& space = multistart.minima().front().space;
  const Solution& best = multistart.minima().front().at;
  const auto rise_at = [&](double share) {
    Vector point = theta;
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] = std::lerp(best.theta[i], theta[i], share);
    return multistart.search().value(space, point) - best.value;
  };
  const double rise = rise_at(1);
  return rise < near && std::abs(rise_at(0.5) / rise - 0.25) < slack;
}

}  // namespace

void RandomSearch::choose_nodes_at(const Start& point) {
  begin();
  for (bool has_risen = true; has_risen;)
    has_risen = nodes_.raise({point.space, estimation_.local().test(point.space, point.theta)});
}

void RandomSearch::feed(const Guess& guess, Multistart& multistart) {
  estimation_.model().marginal()->set_rough(true);
  if (!feed_from_some_groups(guess, multistart))
    search(estimation_, nodes_.survey(), guess, multistart);
  is_rough_ = true;
}

// Descents that missed some group's best mode may have missed the optimum, and are made again.
void RandomSearch::search(Estimation& on, SurveyChoice& survey, const Guess& guess,
                          Multistart& multistart) {
  const Vector start = descend_from_starts(on, guess, multistart);
  const std::vector<Minimum>& minima = multistart.minima();
  const bool do_agree = minima.size() == 1 && minima.front().at.has_converged();
  const bool at_end = !minima.empty() && survey.revise_probes(minima.front().at);
  const bool at_start = !do_agree && survey.revise_probes({.theta = start});
  if (!at_end && !at_start) return;
  const Start again = start_anew(on, do_agree ? minima.front().at.theta : start, guess.space);
  multistart.clear();
  SourceTeller tell_of(on, multistart);
  multistart.descend_from(again.space, again.theta);
  tell_of("there, with a search for each group's best mode");
  descend_from_starts(on, guess, multistart);
}

Vector RandomSearch::descend_from_starts(Estimation& on, const Guess& guess,
                                         Multistart& multistart) {
  SourceTeller tell_of(on, multistart);
  const auto descend_from = [&](const Vector& theta) {
    const Start start =
        start_anew(on, carried(theta, estimation_.model(), on.model()), guess.space);
    multistart.descend_from(start.space, start.theta);
  };
  if (&on == &estimation_)
    multistart.descend_from(guess.space, guess.theta);
  else
    descend_from(guess.theta);
  const Model& model = estimation_.model();
  if (std::ranges::any_of(model.free(),
                          [&](auto i) { return model.parameter(i).start.has_value(); })) {
    tell_of("the plan's starts");
    descend_from(start_.from_pooled());
  }
  tell_of("the fit that pools the groups");
  for (const Vector& theta : start_.from_pooled_rivals()) descend_from(theta);
  tell_of("that fit's rivals and equivalents");
  const std::optional<Vector> apart = start_.from_groups();
  Vector start = carried(apart.value_or(guess.theta), model, on.model());
  if (apart && !is_in_bowl_of_best(multistart, start)) descend_from(*apart);
  tell_of("fits of the groups apart");
  return start;
}

// Of many groups, a hundred tell the starts apart and show how many nodes all will need.
bool RandomSearch::feed_from_some_groups(const Guess& guess, Multistart& multistart) {
  constexpr std::size_t some_groups = 100;
  constexpr std::size_t least_stride = 5;  // which repays the second search
  Model& model = estimation_.model();
  const TermLevels& levels = model.marginal()->levels(0);
  // An odd stride, since groups often alternate between two treatments.
  const std::size_t stride = levels.codes.size() / some_groups | 1U;
  if (model.problem().random->terms.size() > 1 || stride < least_stride) return false;
  std::vector<std::uint32_t> rows;
  for (std::size_t row = 0; row < levels.level_of_row.size(); ++row)
    if (levels.level_of_row[row] % stride == 0)
      rows.push_back(static_cast<std::uint32_t>(model.observations().source_row(row)));
  SampleStorage storage;
  const std::unique_ptr<Estimation> some =
      estimation_.on(gather_rows(model.sample(), rows, storage));
  if (!some) return false;

  some->model().marginal()->set_rough(true);
  Multistart trials(some->local());
  NodeChoice nodes(*some, start_, static_cast<double>(stride));
  search(*some, nodes.survey(), guess, trials);
  if (!trials.is_best_certified()) return false;
  if (nodes.raise(trials.minima().front())) nodes_.use(some->model().marginal()->nodes());
  nodes_.survey().use(some->model().marginal()->group_rule());
  SourceTeller tell_of(estimation_, multistart);
  for (const Minimum& minimum : trials.minima()) {
    if (minimum.at.value > trials.minima().front().at.value + rival_rise) break;
    const Start start =
        start_anew(estimation_, carried(minimum.at.theta, some->model(), model), guess.space);
    multistart.offer(start.space, estimation_.local().descend(start.space, start.theta));
  }
  tell_of("the optima of some of the groups");
  return !multistart.minima().empty();
}

// Where the rule is far off, its value is too rough for a long descent to be of use.
void RandomSearch::descend(Minimum& point) {
  constexpr Effort brief{close_effort.tolerance, 40};
  LocalSearch& local = estimation_.local();
  const Solution end = local.minimize(point.space, point.at.theta, brief);
  point.at = end.has_converged() ? local.descend(point.space, end.theta)
                                 : local.test(point.space, end.theta);
}

// Where the nodes are open, Laplace's method is never the last word.
void RandomSearch::leave_rough(Minimum& end) {
  MarginalLikelihood& marginal = *estimation_.model().marginal();

  marginal.set_rough(false);
  if (marginal.nodes() > 1 || marginal.most_nodes() == 1 || nodes_.is_open()) return;
  nodes_.use(marginal.nodes());
  end.at = estimation_.local().descend(end.space, end.at.theta);
}

Conclusion RandomSearch::finish(Minimum end) {
  const Model& model = estimation_.model();
  if (std::exchange(is_rough_, false)) leave_rough(end);
  const std::optional<std::size_t> sd = sd_of_all_or_none(model, start_, end.at.theta);
  const bool can_tell = nodes_.survey().allows_trapezoid();
  if (sd && can_tell) {
    nodes_.survey().use_trapezoid();
    if (std::optional<Conclusion> runaway = follow_sd_out(estimation_, start_, end.space, *sd))
      return *runaway;
    end.at.theta = start_.from_pooled();
    descend(end);
  }
  Conclusion result = settle(std::move(end));
  nodes_.qualify(result.diagnosis);
  nodes_.survey().qualify(result.at.theta, result.diagnosis);
  if (sd && !can_tell && result.diagnosis.status != Status::unbounded) {
    if (is_optimum(result.diagnosis.status)) result.diagnosis.status = Status::not_converged;
    add_sentence(result.diagnosis.cause,
                 fmt::format("Each group has one response throughout, so {} may have no finite "
                             "estimate. Only the error of the integral holds it here.",
                             model.name(*sd)));
  }
  return result;
}

Conclusion RandomSearch::settle(Minimum end) {
  // The diagnosis may move the point. Each round after the first has a closer rule, so they end.
  for (;;) {
    if (std::optional<Conclusion> limit = conclude_at_end(estimation_.model(), start_, end))
      return *limit;
    while (nodes_.raise(end)) descend(end);
    Conclusion result{end};
    if (nodes_.is_far_off())
      result.diagnosis = {.value = end.at.value, .gain = end.at.gain};
    else
      result = conclude_random(estimation_, start_, end);
    if (!(result.at.value < end.at.value - same_minimum) || !nodes_.raise(result)) return result;
    end = static_cast<const Minimum&>(result);
    descend(end);
  }
}

}  // namespace nestim
