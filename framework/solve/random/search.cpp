#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/random/search.hpp>
#include <nestim/solve/random/verdict.hpp>

namespace nestim {
namespace {

// The same point, from the origins of another model.
Vector moved_between(Vector theta, const Model& from, const Model& to) {
  for (std::size_t i = 0; i < theta.size(); ++i) theta[i] += from.origin(i) - to.origin(i);
  carry_spreads(from, to, theta.data());
  return theta;
}

}  // namespace

void RandomSearch::choose_nodes_at(const Start& point) {
  begin();
  nodes_.raise({point.space, estimation_.local().test(point.space, point.theta)});
}

void RandomSearch::feed(const Guess& guess, Multistart& multistart) {
  if (!feed_from_some_groups(guess, multistart))
    descend_from_starts(estimation_, guess, multistart);
}

void RandomSearch::descend_from_starts(Estimation& on, const Guess& guess, Multistart& multistart) {
  SourceTeller tell_of(on, multistart);
  const auto descend_from = [&](const Vector& theta) {
    const Start start =
        start_anew(on, moved_between(theta, estimation_.model(), on.model()), guess.space);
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
  if (const std::optional<Vector> theta = start_.from_groups()) descend_from(*theta);
  tell_of("fits of the groups apart");
}

// Of many groups, a hundred tell the starts apart and show how many nodes all will need.
bool RandomSearch::feed_from_some_groups(const Guess& guess, Multistart& multistart) {
  constexpr std::size_t some_groups = 100;
  constexpr std::size_t least_stride = 5;  // which repays the second search
  constexpr double rival_loss = 10;        // the other groups may still make up for less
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

  Multistart trials(some->local());
  descend_from_starts(*some, guess, trials);
  if (!trials.is_best_certified()) return false;
  if (NodeChoice(*some, start_, static_cast<double>(stride)).raise(trials.minima().front()))
    nodes_.use(some->model().marginal()->nodes());
  SourceTeller tell_of(estimation_, multistart);
  for (const Minimum& minimum : trials.minima()) {
    if (minimum.at.value > trials.minima().front().at.value + rival_loss) break;
    const Start start =
        start_anew(estimation_, moved_between(minimum.at.theta, some->model(), model), guess.space);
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

Conclusion RandomSearch::finish(Minimum end) {
  // The verdict may move the point. Each round after the first has more nodes, so they end.
  for (;;) {
    while (nodes_.raise(end)) descend(end);
    Conclusion result{end};
    if (nodes_.is_far_off())
      result.diagnosis = {.value = end.at.value, .gain = end.at.gain};
    else
      result = conclude_random(estimation_, start_, end);
    if (!(result.at.value < end.at.value - same_minimum) || !nodes_.raise(result)) {
      nodes_.qualify(result.diagnosis);
      return result;
    }
    end = static_cast<const Minimum&>(result);
    descend(end);
  }
}

}  // namespace nestim
