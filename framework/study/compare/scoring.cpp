#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include <nestim/study/compare/progress.hpp>
#include <nestim/study/compare/scoring.hpp>
#include <nestim/study/compare/standard.hpp>

namespace nestim {
namespace {

using Outcome = Run::Outcome;

// The best known is itself good to no more.
constexpr double most_digits = 10;

// For each reference run, the attempt with the lowest certified optimum; null if there is none.
// Lower values that are no optimum count for nothing, since they may lie in a pole.
std::vector<const Attempt*> find_best(const Benchmark& benchmark,
                                      const std::vector<Attempt>& references,
                                      const std::vector<Attempt>& attempts) {
  std::vector<const Attempt*> best(references.size());
  const auto offer = [&](std::size_t index, const Attempt& attempt) {
    if (!is_optimum(attempt.diagnosis.status)) return;
    const double assured = attempt.floor + attempt.tolerance;
    // A local optimum is not the estimate if a ridge or a limit at infinity fits better.
    const Diagnosis& by_default = references[index].diagnosis;
    const bool is_outdone =
        (by_default.status == Status::unbounded || by_default.status == Status::not_identified) &&
        references[index].value < assured;
    if (!is_outdone && (!best[index] || assured < best[index]->floor)) best[index] = &attempt;
  };
  for (std::size_t i = 0; i < references.size(); ++i) offer(i, references[i]);
  for (std::size_t i = 0; i < attempts.size(); ++i)
    offer(benchmark.runs()[i].reference, attempts[i]);
  return best;
}

// The least log relative error, as NIST has it; against zero, the absolute one.
double shared_digits(std::span<const double> estimates, std::span<const double> truth) {
  if (estimates.size() != truth.size()) return not_a_number;
  double worst = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double error =
        std::abs(estimates[i] - truth[i]) / (truth[i] == 0 ? 1 : std::abs(truth[i]));
    if (std::isnan(error)) return not_a_number;
    worst = std::max(worst, error);
  }
  return worst >= 1 ? 0 : std::min(-std::log10(worst), most_digits);
}

// What the runs of one problem and criterion are measured against.
struct Yardstick {
  const Attempt& reference;
  const Attempt* best;
  Standard standard;
  // By start. The default search may begin before the guess that the others get is complete.
  std::map<std::size_t, double> start_values{};
};

Outcome outcome_of(const Attempt& attempt, const Yardstick& yardstick) {
  if (attempt.failed) return Outcome::failed;
  if (attempt.diagnosis.status == Status::refused &&
      yardstick.reference.diagnosis.status != Status::refused)
    return Outcome::unsuited;
  if (!yardstick.standard.exists()) return Outcome::no_optimum;
  return yardstick.standard.reached_by(attempt) ? Outcome::solved : Outcome::missed;
}

double digits_of(const Attempt& attempt, const Yardstick& yardstick, bool is_solved) {
  const Attempt* const best = yardstick.best;
  const Standard& standard = yardstick.standard;
  if (!best || !standard.reached_by(*best)) return not_a_number;
  // Terms that change places give an optimum a twin, which is as right as itself. So is another
  // optimum that counts.
  const bool is_twin = is_solved && (standard.reached_by(attempt) != standard.reached_by(*best) ||
                                     shared_digits(attempt.optimum, best->optimum) < 1);
  return shared_digits(attempt.estimates, is_twin ? attempt.optimum : best->optimum);
}

void measure_against(const Yardstick& yardstick, const Attempt& attempt, Run& run) {
  const Standard& standard = yardstick.standard;
  const Goal& goal = standard.goal_of(attempt);
  run.best_known = goal.value;
  run.tolerance = goal.tolerance;
  run.digits = digits_of(attempt, yardstick, run.solved());
  const double rounding = standard.is_exact_fit() ? goal.tolerance
                          : yardstick.best        ? yardstick.best->rounding
                                                  : 0;
  run.trace = thinned(attempt.falls);
  for (TracePoint& point : run.trace) {
    point.gap -= goal.value;
    const double lowest = run.solved() ? -infinity : -rounding;
    if (point.gap >= lowest && point.gap <= rounding) point.gap = 0;
  }
  run.values_to_accuracy = values_to_accuracies(
      attempt, yardstick.start_values.at(run.start), goal.value,
      standard.may_have_poles() && !run.solved() ? goal.value - goal.tolerance : -infinity);
  if (run.solved()) {
    run.false_claim = false;
    run.evaluations_to_target = static_cast<double>(attempt.evaluations_to_floor);
    run.counts_to_target = attempt.counts_to_floor;
    run.seconds_to_target = attempt.seconds_to_floor;
  } else if (is_optimum(run.status)) {
    run.message = fmt::format("It is a local optimum, worse by {:.3g} than the best known.",
                              run.objective - run.best_known);
  }
  run.below_stated = standard.is_undercut_by(attempt);
  if (!run.below_stated) return;
  run.message = fmt::format("It ended at {:.10g}, and the least that the plan states is {:.10g}.{}",
                            attempt.value, goal.value, run.solved() ? "" : " " + run.message);
}

Run scored_run(const RunSpec& spec, const Attempt& attempt, const Yardstick& yardstick) {
  const Status status = attempt.diagnosis.status;
  Run run{.problem = spec.problem,
          .contender = spec.configuration->contender,
          .start = spec.start,
          .outcome = outcome_of(attempt, yardstick),
          .ranked = yardstick.standard.exists(),
          .status = status,
          .message = attempt.message,
          .claimed_success = attempt.claimed_success,
          .false_claim =
              attempt.claimed_success && !is_optimum(status) && status != Status::not_identified,
          .evaluations = attempt.evaluations,
          .sees = spec.configuration->sees,
          .counts = attempt.counts};
  if (status != Status::refused) run.seconds = attempt.seconds;
  if (status != Status::unbounded && std::isfinite(attempt.value)) run.objective = attempt.value;
  if (run.ranked) measure_against(yardstick, attempt, run);
  return run;
}

std::vector<Yardstick> yardsticks_of(const Benchmark& benchmark,
                                     const std::vector<Attempt>& references,
                                     const std::vector<Attempt>& attempts) {
  const std::vector<const Attempt*> best = find_best(benchmark, references, attempts);
  std::vector<Yardstick> yardsticks;
  yardsticks.reserve(references.size());
  for (std::size_t i = 0; i < references.size(); ++i)
    yardsticks.push_back(
        {references[i], best[i], Standard(benchmark.references()[i], references[i], best[i])});
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const RunSpec& spec = benchmark.runs()[i];
    double& value =
        yardsticks[spec.reference].start_values.try_emplace(spec.start, not_a_number).first->second;
    value = std::fmin(value, attempts[i].start_value);
  }
  return yardsticks;
}

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return not_a_number;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Standing standing_of(std::size_t contender, const std::vector<Run>& runs,
                     const std::vector<double>& ratios) {
  Standing standing{.contender = contender};
  std::vector<const Run*> solved;
  double log_ratios = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    if (run.contender != contender || !run.ranked) continue;
    ++standing.runs;
    standing.false_claims += run.false_claim;
    standing.unsuited += run.outcome == Outcome::unsuited;
    standing.failed += run.outcome == Outcome::failed;
    if (!run.solved()) continue;
    ++standing.solved;
    solved.push_back(&run);
    log_ratios += std::log(ratios[i]);
  }
  const auto median_of = [&](const auto& figure) {
    std::vector<double> figures(solved.size());
    std::ranges::transform(solved, figures.begin(), figure);
    return median(std::move(figures));
  };
  standing.median_digits = median_of(&Run::digits);
  standing.median_evaluations = median_of(&Run::evaluations_to_target);
  standing.median_seconds = median_of(&Run::seconds_to_target);
  for (const auto count : {&Counts::values, &Counts::gradients, &Counts::hessians})
    standing.median_counts.*count =
        median_of([&](const Run* run) { return run->counts_to_target.*count; });
  if (standing.solved > 0)
    standing.cost_ratio = std::exp(log_ratios / static_cast<double>(standing.solved));
  return standing;
}

// Times take no part, so that the order is the same on any machine.
void rank(Comparison& comparison) {
  const std::vector<double> ratios = ratios_to_least(comparison.runs, &Run::cost);
  for (std::size_t contender = 0; contender < comparison.contenders.size(); ++contender)
    comparison.ranking.push_back(standing_of(contender, comparison.runs, ratios));
  std::ranges::stable_sort(comparison.ranking, [](const Standing& a, const Standing& b) {
    return a.solved != b.solved ? a.solved > b.solved : a.cost_ratio < b.cost_ratio;
  });
}

}  // namespace

Comparison score(const Benchmark& benchmark, const std::vector<Attempt>& references,
                 const std::vector<Attempt>& attempts) {
  Comparison comparison = benchmark.outline();
  const std::vector<Yardstick> yardsticks = yardsticks_of(benchmark, references, attempts);
  // Backwards, so that of a problem's criteria the first has the last word.
  for (std::size_t i = references.size(); i-- > 0;) {
    ComparedProblem& problem = comparison.problems[benchmark.references()[i].problem];
    problem.parameters = std::max(problem.parameters, references[i].estimates.size());
    const Attempt* const best = yardsticks[i].best;
    if (!best && is_optimum(problem.status)) continue;
    problem.status = (best ? *best : references[i]).diagnosis.status;
    problem.message = yardsticks[i].standard.exists() ? "" : references[i].message;
  }
  comparison.runs.reserve(attempts.size());
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const RunSpec& spec = benchmark.runs()[i];
    comparison.runs.push_back(scored_run(spec, attempts[i], yardsticks[spec.reference]));
  }
  rank(comparison);
  return comparison;
}

}  // namespace nestim
