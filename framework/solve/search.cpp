#include <nestim/solve/boundary/search.hpp>
#include <nestim/solve/components/search.hpp>
#include <nestim/solve/constrained_search.hpp>
#include <nestim/solve/curve_restarts.hpp>
#include <nestim/solve/gaps.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/random/search.hpp>
#include <nestim/solve/restarts.hpp>
#include <nestim/solve/search.hpp>
#include <nestim/solve/subsets.hpp>
#include <nestim/solve/typed_starts.hpp>

namespace nestim {
namespace {

bool has_typed_constraints(const Problem& problem) {
  return !problem.random ||
         std::ssize(problem.constraints) >
             std::ranges::count_if(problem.random->terms, &RandomTerm::needs_constraint);
}

}  // namespace

Search::Search(Estimation& estimation, Guesser& guesser)
    : estimation_(estimation),
      guesser_(guesser),
      multistart_(estimation.local()),
      on_boundary_(coefficients_of_boundary(estimation)) {
  if (estimation.model().problem().objective) return;
  if (estimation.criterion().constraints() && has_typed_constraints(estimation.model().problem())) {
    constrained_ = std::make_unique<ConstrainedSearch>(estimation);
  } else if (estimation.is_least_squares()) {
    curves_.emplace(estimation);
  }
  if (RandomStart* const start = guesser.random_start())
    random_ = std::make_shared<RandomSearch>(estimation, *start);
  else if (ComponentSearch::suits(estimation.model().problem()))
    components_ = std::make_unique<ComponentSearch>(estimation);
}

Search::~Search() = default;

const char* Search::route() const {
  if (estimation_.model().problem().objective)
    return "For an objective, it follows the start down to a minimum.";
  if (constrained_)
    return "Under constraints, it first fits without them, and starts from that fit.";
  if (random_)
    return "For random effects, it descends from the fit that pools the groups and from fits of "
           "the groups apart, and then settles the nodes.";
  if (components_)
    return "For several components, it descends from many starts and keeps the best maximum that "
           "is no spike.";
  if (curves_)
    return "For least squares, it descends from the starts, and draws others if they are missing "
           "or lead to no optimum.";
  if (!on_boundary_.empty())
    return "An end of the support moves, so it looks for an optimum away from the pole where that "
           "meets the values.";
  return "It descends from a guess, and from further starts where the data leave room for other "
         "optima.";
}

void Search::run(const Guess& guess, Conclusion& best, std::vector<Vector>& others) {
  if (Account* const account = estimation_.audience().account) account->route = route();
  if (estimation_.model().problem().objective) {
    best = search_objective(estimation_, guess);
    return;
  }
  if (random_) return run_random(guess, best, others);
  if (constrained_) return run_constrained(guess, best, others);
  if (components_) return components_->run(guess, best, others);
  multistart_.clear();
  if (curves_) {
    if (std::optional<Conclusion> limit = curves_->feed(guess, multistart_)) {
      best = std::move(*limit);
      return;
    }
    feed_gaps();
    choose(guess, best);
    return curves_->finish(best);
  }
  if (!on_boundary_.empty()) {
    choose_beside(search_boundary(estimation_, on_boundary_, guess, multistart_), guess, best);
    return look_below_limit(guess, best);
  }
  feed_descents(guess, others);
  feed_gaps();
  keep_rivals(others);
  choose(guess, best);
}

void Search::run_random(const Guess& guess, Conclusion& best, std::vector<Vector>& others) {
  random_->begin();
  if (constrained_) {
    run_constrained(guess, best, others);
    // The fit without the constraints may have had other nodes.
    best = random_->finish({best.space, estimation_.local().descend(best.space, best.at.theta)});
    return;
  }
  multistart_.clear();
  random_->feed(guess, multistart_);
  feed_gaps();
  keep_rivals(others);
  const std::vector<Minimum>& minima = multistart_.minima();
  best = random_->finish(minima.empty() ? Minimum(guess.space, {{.theta = guess.theta}})
                                        : minima.front());
}

void Search::run_constrained(Guess guess, Conclusion& best, std::vector<Vector>& others) {
  multistart_.clear();
  if (components_)
    multistart_.admit([this](const Vector& theta) { return !components_->is_spike(theta); });
  if (constrained_->feed(guess, multistart_, best, others)) return;
  keep_rivals(others);
  choose(guess, best);
}

void Search::keep_rivals(std::vector<Vector>& others) const {
  constexpr double nearby_loss = 10;  // a few times the rise at which intervals end
  const std::vector<Minimum>& minima = multistart_.minima();
  for (std::size_t i = 1; i < minima.size(); ++i)
    if (minima[i].at.has_converged() && minima[i].at.value < minima[0].at.value + nearby_loss)
      others.push_back(minima[i].at.theta);
}

void Search::feed_descents(const Guess& guess, std::vector<Vector>& others) {
  SourceTeller tell_of(estimation_, multistart_);
  Solver* const pilot = guesser_.pilot();
  multistart_.offer(guess.space, estimation_.local().descend(guess.space, guess.theta));
  tell_of(pilot ? "a pilot fit by least squares" : "the guess");
  if (pilot && estimation_.criterion().estimator().is(NESTIM_MANY_OPTIMA)) {
    restart_from_subsets(estimation_, *pilot, guess, multistart_);
    return tell_of("fits to subsets of the rows");
  }

  if (TypedStarts* const typed = guesser_.typed_starts()) typed->restart(guess.space, multistart_);
  tell_of("other values at which the density is finite");
  const double rows = effective_rows(estimation_, multistart_);
  restart_from_family(estimation_, guess, rows, multistart_);
  tell_of("the family's further starts");
  restart_from_priors(estimation_, guess, multistart_);
  tell_of("the medians of the priors");
  restart_from_levels(estimation_, guess, multistart_);
  tell_of("the rows of each level alone");
  if (restart_at_random(estimation_, guess, rows, multistart_)) others.push_back(guess.from_data);
  tell_of("random points about the guess");
  if (CurveStart* const curves = guesser_.curve_start())
    restart_from_curves(estimation_, *curves, guess, multistart_);
  if (pilot) restart_from_pilot(estimation_, *pilot, guess, multistart_);
  tell_of("other fits of the curves");
  if (pilot) restart_from_plan(estimation_, guess, multistart_);
  tell_of("the plan's starts");
}

void Search::feed_gaps() {
  SourceTeller tell_of(estimation_, multistart_);
  restart_from_gaps(estimation_, multistart_);
  tell_of("knots in other gaps of the data");
}

// The search along a boundary follows one path. If that levels off, a better optimum may lie
// elsewhere; any lower point that is no optimum is on its way into a pole.
void Search::look_below_limit(const Guess& guess, Conclusion& best) {
  if (is_optimum(best.diagnosis.status) || !std::isfinite(best.diagnosis.value)) return;
  multistart_.clear();
  SourceTeller tell_of(estimation_, multistart_);
  restart_at_random(estimation_, guess, 0, multistart_);
  tell_of("random points about the guess");
  for (const Minimum& minimum : multistart_.minima()) {
    if (!minimum.at.has_converged() || !(minimum.at.value < best.diagnosis.value)) continue;
    Conclusion next = conclude(estimation_, minimum);
    if (is_optimum(next.diagnosis.status) && is_better(next.diagnosis, best.diagnosis))
      best = std::move(next);
  }
}

// No pole, and no limit at infinity, outweighs an optimum.
void Search::choose_beside(std::optional<Conclusion> limit, const Guess& guess, Conclusion& best) {
  if (!limit || !multistart_.minima().empty()) {
    choose(guess, best);
    if (!limit) return;
    if (is_optimum(best.diagnosis.status) && (limit->diagnosis.status == Status::unbounded ||
                                              !is_better(limit->diagnosis, best.diagnosis)))
      return;
  }
  best = std::move(*limit);
}

// Minima are diagnosed from the lowest up, until one has a settled status and a value.
void Search::choose(const Guess& guess, Conclusion& best) {
  // Least squares has no poles, so an optimum replaces a lower point only if it fits about as well.
  constexpr double slight_loss = 2;

  const std::vector<Minimum>& minima = multistart_.minima();
  if (minima.empty()) {
    best = conclude(estimation_, guess.space, guess.theta);
    return;
  }
  static_cast<Minimum&>(best) = minima.front();
  diagnose(estimation_, best);
  for (std::size_t i = 1; i < minima.size(); ++i) {
    const Minimum& minimum = minima[i];
    const Diagnosis& so_far = best.diagnosis;
    if (so_far.status != Status::not_converged && (!std::isnan(so_far.value) || so_far.has_limit))
      break;
    if (curves_ && (!minimum.at.has_converged() || minimum.at.value > so_far.value + slight_loss))
      continue;
    if (Conclusion next = conclude(estimation_, minimum); is_better(next.diagnosis, so_far))
      best = std::move(next);
  }
}

}  // namespace nestim
