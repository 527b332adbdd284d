// The run of the levels and minimizers that a plan names, and the diagnosis of where it ends.
#include <fmt/format.h>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/observer.hpp>
#include <nestim/solve/solver_parts.hpp>

namespace nestim {
namespace {

// An objective is left in the unit that it has.
bool is_close_to_minimum(Estimation& estimation, const Start& point) {
  if (!estimation.model().problem().objective)
    return estimation.local().test(point.space, point.theta).is_certified;
  const double unit = estimation.model().likelihood().unit();
  const Status status = diagnose_objective(estimation, point).diagnosis.status;
  estimation.criterion().set_unit(unit);
  return status != Status::not_converged;
}

// A search that takes no last Newton step must go as far as its estimates' digits need. Those of an
// objective, or of raw squares, are judged in a unit that is not known yet.
Effort planned_effort(const Estimation& estimation) {
  constexpr double of_likelihood = 1e-10;
  constexpr double of_least_squares = 1e-14;
  constexpr double of_objective = 1e-22;
  const bool is_raw_squares = estimation.strategy().is_raw && estimation.is_least_squares();
  if (estimation.model().problem().objective || is_raw_squares) return {of_objective};
  return {estimation.is_least_squares() ? of_least_squares : of_likelihood};
}

}  // namespace

void Solver::run_planned() {
  parts_->search.complete(guess_);
  // Only the default search can tell how many nodes the optimum needs.
  if (problem_.random && strategy_.names_a_minimizer())
    parts_->search.run(guess_, parts_->reference.emplace(), others_);
  if (problem_.objective) take_unit_from_start(estimation(), guess_);
  begin_count();
  if (strategy_.names_a_minimizer()) return run_named(guess_.theta);

  // The plan chose only the levels, so the framework may finish the search or begin it anew.
  const Solution reached =
      parts_->run_levels(guess_.space, guess_.theta, planned_effort(estimation()));
  if (reached.exists() &&
      (problem_.objective || estimation().local().test(guess_.space, reached.theta).is_certified))
    guess_.theta = reached.theta;
  parts_->search.run(guess_, conclusion_, others_);
}

// The count must have begun, and ends before the diagnosis.
void Solver::run_named(const Vector& start) {
  const std::optional<Minimizer>& outermost = strategy_.levels.front().minimizer;
  Effort effort = planned_effort(estimation());
  Solution reached = parts_->run_levels(guess_.space, start, effort);
  end_count();
  // A claim of success may be false, and the fall-back is for that too.
  if (outermost && outermost->fallback && reached.has_converged() && !parts_->has_fallen_back() &&
      !is_close_to_minimum(estimation(), {guess_.space, reached.theta})) {
    if (audience_.account) ++audience_.account->false_claims;
    effort.falls_back = true;
    resume_count();
    reached = parts_->run_levels(guess_.space, reached.theta, effort);
    end_count();
  }
  claimed_success_ = reached.has_converged();
  diagnose_planned(reached);
  if (diagnosis().status == Status::not_converged && outermost && *reached.reason)
    conclusion_.diagnosis.cause =
        fmt::format("{} stopped because {}.", reached.minimizer, reached.reason);
}

void Solver::diagnose_planned(const Solution& reached) {
  if (problem_.objective) {
    conclusion_ = diagnose_objective(estimation(), {guess_.space, reached.theta});
    return;
  }
  conclusion_.space = guess_.space;
  if (estimation().criterion().constraints() && reached.exists())
    centre_offsets(estimation().model(), reached.theta, conclusion_.space);
  conclusion_.at = estimation().local().test(conclusion_.space, reached.theta);
  diagnose_by_derivatives(estimation(), conclusion_);
  if (!is_optimum(diagnosis().status)) explain_by_default_search();
}

// Nothing rescues the result of a minimizer that the plan names. But only the default search can
// tell whether it missed an optimum or there is none.
void Solver::explain_by_default_search() {
  constexpr double near_limit = -5;  // in the logarithm of a pivot's first gap
  Conclusion best;
  if (observer_) {
    best = {conclusion_, observer_->diagnosis()};
  } else {
    if (!parts_->reference) parts_->search.run(guess_, parts_->reference.emplace(), others_);
    best = *parts_->reference;
  }
  Diagnosis& own = conclusion_.diagnosis;
  if (best.diagnosis.status == Status::unbounded) {
    conclusion_ = std::move(best);
  } else if (std::abs(own.value - best.diagnosis.value) < 2 * negligible_gain &&
             best.diagnosis.status != Status::not_converged) {
    best.diagnosis.value = own.value;
    own = std::move(best.diagnosis);
  } else if (is_optimum(best.diagnosis.status) && own.value < best.diagnosis.value) {
    for (const std::size_t i : estimation().stages().front().variables)
      if (estimation().model().parameter(i).pivot &&
          guess_.space[i].u_at(conclusion_.at.theta[i]) < near_limit)
        own.findings.push_back({Finding::Kind::pole, i});
  }
}

}  // namespace nestim
