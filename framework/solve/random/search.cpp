#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/random/search.hpp>
#include <nestim/solve/random/verdict.hpp>

namespace nestim {

void RandomSearch::choose_nodes_at(const Start& point) {
  begin();
  nodes_.raise({point.space, estimation_.local().test(point.space, point.theta)});
}

void RandomSearch::feed(const Guess& guess, Multistart& multistart) {
  SourceTeller tell_of(estimation_, multistart);
  const auto descend_from = [&](const Vector& theta) {
    const Start start = start_anew(estimation_, theta, guess.space);
    multistart.descend_from(start.space, start.theta);
  };
  multistart.descend_from(guess.space, guess.theta);
  tell_of("the fit that pools the groups");
  for (const Vector& theta : start_.from_pooled_rivals()) descend_from(theta);
  tell_of("that fit's rivals and equivalents");
  if (const std::optional<Vector> theta = start_.from_groups()) descend_from(*theta);
  tell_of("fits of the groups apart");
}

Conclusion RandomSearch::finish(Minimum end) {
  LocalSearch& local = estimation_.local();
  // The verdict may move the point. Each round after the first has more nodes, so they end.
  for (;;) {
    while (nodes_.raise(end)) end.at = local.descend(end.space, Vector(end.at.theta));
    Conclusion result = conclude_random(estimation_, start_, end);
    if (!(result.at.value < end.at.value - same_minimum) || !nodes_.raise(result)) {
      nodes_.qualify(result.diagnosis);
      return result;
    }
    end = {result.space, local.descend(result.space, result.at.theta)};
  }
}

}  // namespace nestim
