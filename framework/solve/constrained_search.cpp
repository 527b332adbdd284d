#include <nestim/solve/components/search.hpp>
#include <nestim/solve/constrained_search.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/optima.hpp>
#include <nestim/solve/restarts.hpp>

namespace nestim {

ConstrainedSearch::ConstrainedSearch(Estimation& estimation)
    : estimation_(estimation),
      strategy_(relaxed_strategy(estimation.strategy())),
      relaxed_(estimation.model().problem(), strategy_, nullptr,
               estimation.audience().of(Phase::unconstrained)) {}

bool ConstrainedSearch::feed(Guess& guess, Multistart& multistart, Conclusion& best,
                             std::vector<Vector>& others) {
  LocalSearch& local = estimation_.local();
  const Vector planned = guess.theta;
  const Diagnosis& free = relaxed_.solve(estimation_.model().sample());
  tell_outcome(estimation_, "The fit without the constraints", free);
  if (free.status != Status::refused) {
    Conclusion found = relaxed_.conclusion();
    if (is_minimum(free.status)) centre_offsets(estimation_.model(), found.at.theta, found.space);
    others.assign(relaxed_.other_points().begin(), relaxed_.other_points().end());
    if (is_optimum(free.status) && estimation_.criterion().constraints()->equalities() == 0 &&
        std::isfinite(local.value(found.space, found.at.theta))) {
      tell(estimation_, "It meets them, so it is the answer.");
      best = relaxed_.conclusion();
      best.space.is_collinear = false;
      return true;
    }
    // A fit that has run off leaves no coordinates to search in.
    if (free.status != Status::unbounded && free.status != Status::not_converged) {
      guess.space = found.space;
      guess.theta = guess.from_data = found.at.theta;
    }
  }
  guess.space.is_collinear = false;
  SourceTeller tell_of(estimation_, multistart);
  multistart.offer(guess.space, local.descend(guess.space, guess.theta));
  if (planned != guess.theta)
    multistart.descend_from(guess.space, guess.space.nearest(planned, guess.theta));
  for (const Vector& other : std::exchange(others, {})) multistart.descend_from(guess.space, other);
  tell_of("that fit, its rivals and the usual start");
  if (is_optimum(free.status)) descend_from_equivalents(guess.space, multistart);
  tell_of("its other labellings");
  // Constraints can cut the ground into parts, however many rows there are.
  restart_at_random(estimation_, guess, 0, multistart);
  tell_of("random points about it");
  return false;
}

// A constraint such as fast >= slow may only ask for another labelling of the same optimum.
void ConstrainedSearch::descend_from_equivalents(const Space& space, Multistart& multistart) {
  if (ComponentSearch* const components = relaxed_.components()) {
    constexpr std::size_t most_orders = 24;  // all those of four components
    std::vector<Vector> orders{relaxed_.conclusion().at.theta};
    const std::size_t exchanges = estimation_.model().problem().distribution.exchange_count();
    for (std::size_t k = 0; k < orders.size() * exchanges && orders.size() < most_orders; ++k) {
      const Vector next =
          components->numbering().exchanged(space, orders[k / exchanges], k % exchanges);
      const auto is_same = [&](const Vector& other) {
        return std::ranges::equal(next, other, [](double a, double b) {
          return std::abs(a - b) <= same_minimum * std::abs(a);
        });
      };
      if (std::ranges::none_of(orders, is_same))
        multistart.descend_from(space, orders.emplace_back(next));
    }
    return;
  }
  const std::vector<double> own(relaxed_.estimates().begin(), relaxed_.estimates().end());
  const Labelling labels = relaxed_.labelling(Vector(own.size(), infinity));
  const auto descend_like = [&](const std::vector<double>& like) {
    relaxed_.align_with(like);
    multistart.descend_from(space, relaxed_.conclusion().at.theta);
  };
  for (const Order& order : labels.orders) {
    std::vector<double> like = own;
    std::swap(like[order.low], like[order.high]);
    descend_like(like);
  }
  for (const std::size_t i : labels.signs) {
    std::vector<double> like = own;
    like[i] = -like[i];
    descend_like(like);
  }
}

Labelling ConstrainedSearch::labelling(const Vector& optimum, const Vector& errors) {
  if (!is_optimum(relaxed_.diagnosis().status)) return {};
  Labelling labels = relaxed_.labelling(errors);
  std::erase_if(labels.orders, [&](const Order& order) { return !order.holds_at(optimum); });
  return labels;
}

}  // namespace nestim
