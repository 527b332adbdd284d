// A strategy's several starts: the usual one, and then others that are scattered about it.
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/scatter.hpp>
#include <nestim/solve/solver_parts.hpp>

namespace nestim {
namespace {

// The start that leads so far.
struct Leader {
  Conclusion conclusion;
  double unit;
  bool claimed_success;
};

// A failure that is no pole says how well the data can be fitted, and a worse optimum is no answer.
bool is_true_limit(const Estimation& estimation, const Diagnosis& diagnosis) {
  return !estimation.model().problem().objective && std::isfinite(diagnosis.value) &&
         (estimation.is_least_squares() || diagnosis.has_limit);
}

bool takes_lead(const Estimation& estimation, const Diagnosis& next, double unit,
                const Leader& leader) {
  const Diagnosis& best = leader.conclusion.diagnosis;
  if (best.is_separated) return false;
  if (best.status == Status::not_converged && best.value == infinity) return next.value != infinity;
  if (!is_minimum(next.status)) return false;
  const bool is_lower = next.value * unit < best.value * leader.unit;
  if (is_minimum(best.status))
    return is_better(next, unit, best, leader.unit) ||
           (is_lower && is_optimum(next.status) && !is_optimum(best.status));
  if (!is_optimum(next.status)) return is_lower;
  return !is_true_limit(estimation, best) || next.value < best.value + same_minimum;
}

}  // namespace

void Solver::try_further_starts() {
  Likelihood& likelihood = estimation().model().likelihood();
  Indices measured;
  for (const std::size_t i : estimation().model().free())
    if (estimation().model().parameter(i).argument) measured.push_back(i);
  const Scatter scatter(centre_of_starts(), strategy_.starts - 1,
                        RandomStream(strategy_.seed, 0, substream_of_starts), measured);
  const Vector clear = is_optimum(diagnosis().status) ? conclusion_.at.theta : guess_.from_data;
  Leader leader{conclusion_, likelihood.unit(), claimed_success_};
  optima_.add_first(estimation(), conclusion_, shown_end());

  for (std::size_t index = 0; index < scatter.size(); ++index) {
    if (audience_.tracer) audience_.tracer->start = index + 2;
    run_from({guess_.space, scatter[index]});
    if (is_minimum(diagnosis().status) && is_degenerate(conclusion_, guess_.space, clear))
      conclusion_.diagnosis = {.status = Status::unbounded, .value = not_a_number};
    if (!strategy_.names_a_minimizer()) align({});
    if (!takes_lead(estimation(), diagnosis(), likelihood.unit(), leader)) {
      optima_.add(estimation(), conclusion_, shown_end());
      continue;
    }
    if (is_optimum(leader.conclusion.diagnosis.status))
      others_.push_back(leader.conclusion.at.theta);
    leader = {conclusion_, likelihood.unit(), claimed_success_};
    optima_.add_first(estimation(), conclusion_, shown_end());
    if (audience_.account) audience_.account->leading_start = index + 2;
  }
  conclusion_ = std::move(leader.conclusion);
  claimed_success_ = leader.claimed_success;
  if (problem_.objective) estimation().criterion().set_unit(leader.unit);
}

// Where a curve has no starts the guess may only hold a place, and the first fit has the sizes.
Start Solver::centre_of_starts() {
  if (!problem_.has_curves() || strategy_.names_a_minimizer() || !is_optimum(diagnosis().status))
    return guess_;
  Vector theta = guess_.theta;
  for (const std::size_t i : estimation().model().free())
    if (!estimation().model().parameter(i).start) theta[i] = conclusion_.at.theta[i];
  return start_anew(estimation(), theta, guess_.space);
}

// One descent, without the default search's own restarts: those would hide where a start leads.
void Solver::run_from(Start start) {
  if (strategy_.names_a_minimizer()) {
    if (problem_.objective) take_unit_from_start(estimation(), start);
    resume_count();
    run_named(start.theta);
    if (components()) settle_components();
  } else if (problem_.objective) {
    conclusion_ = settle_objective(estimation(), std::move(start));
  } else {
    if (problem_.has_curves()) start = start_anew(estimation(), start.theta, start.space);
    conclusion_ = conclude(estimation(), start.space, start.theta);
  }
}

// It leaves the conclusion as it is.
ShownEnd Solver::shown_end() {
  if (!is_minimum(diagnosis().status))
    return {diagnosis().value * estimation().criterion().scale()};
  Conclusion kept = conclusion_;
  write_estimates();
  ShownEnd result{diagnosis().value * estimation().criterion().scale(), estimates_};
  conclusion_ = std::move(kept);
  return result;
}

}  // namespace nestim
