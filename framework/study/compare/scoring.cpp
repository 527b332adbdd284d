#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/study/compare/scoring.hpp>

namespace nestim {
namespace {

using Outcome = Run::Outcome;

// The best known is itself good to no more.
constexpr double most_digits = 10;

// Optima whose values differ by less are equally good.
double tolerance_at(const Attempt& optimum) { return 2 * negligible_gain + 4 * optimum.rounding; }

// For each reference run, the attempt with the lowest certified optimum; null if there is none.
// Lower values that are no optimum count for nothing, since they may lie in a pole.
std::vector<const Attempt*> find_best(const Benchmark& benchmark,
                                      const std::vector<Attempt>& references,
                                      const std::vector<Attempt>& attempts) {
  std::vector<const Attempt*> best(references.size());
  const auto offer = [&](std::size_t index, const Attempt& attempt) {
    if (!is_optimum(attempt.diagnosis.status)) return;
    const double assured = attempt.floor + tolerance_at(attempt);
    // A local optimum is not the estimate if a ridge or a limit at infinity fits better.
    const Diagnosis& by_default = references[index].diagnosis;
    const bool is_outdone =
        (by_default.status == Status::unbounded || by_default.status == Status::not_identified) &&
        by_default.value < assured;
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

Outcome outcome_of(const Attempt& attempt, const Attempt& reference, const Attempt* best) {
  if (attempt.failed) return Outcome::failed;
  if (attempt.diagnosis.status == Status::refused && reference.diagnosis.status != Status::refused)
    return Outcome::unsuited;
  if (!best) return Outcome::no_optimum;
  return attempt.floor <= best->floor + tolerance_at(*best) ? Outcome::solved : Outcome::missed;
}

void measure_against(const Attempt& best, const Attempt& attempt, Run& run) {
  run.best_known = best.floor * best.scale;
  // Terms that change places give an optimum a twin, which is as right as itself.
  const bool is_twin = run.solved() && shared_digits(attempt.optimum, best.optimum) < 1;
  run.digits = shared_digits(attempt.estimates, is_twin ? attempt.optimum : best.optimum);
  run.trace = attempt.trace;
  for (TracePoint& point : run.trace) {
    point.gap -= best.floor;
    const double lowest = run.solved() ? -infinity : -best.rounding;
    if (point.gap >= lowest && point.gap <= best.rounding) point.gap = 0;
  }
  if (run.solved()) {
    run.evaluations_to_target = static_cast<double>(attempt.evaluations_to_floor);
    run.seconds_to_target = attempt.seconds_to_floor;
  } else if (is_optimum(run.status)) {
    run.message = fmt::format("It is a local optimum, worse by {:.3g} than the best known.",
                              run.objective - run.best_known);
  }
}

Run scored_run(const RunSpec& spec, const Attempt& attempt, const Attempt& reference,
               const Attempt* best) {
  const Status status = attempt.diagnosis.status;
  Run run{.problem = spec.problem,
          .contender = spec.configuration->contender,
          .start = spec.start,
          .outcome = outcome_of(attempt, reference, best),
          .ranked = best != nullptr,
          .status = status,
          .message = attempt.message,
          .claimed_success = attempt.claimed_success,
          .false_claim =
              attempt.claimed_success && !is_optimum(status) && status != Status::not_identified,
          .evaluations = attempt.evaluations};
  if (status != Status::refused) run.seconds = attempt.seconds;
  if (status != Status::unbounded && std::isfinite(attempt.diagnosis.value))
    run.objective = attempt.diagnosis.value * attempt.scale;
  if (best) measure_against(*best, attempt, run);
  return run;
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
  std::vector<double> digits;
  std::vector<double> evaluations;
  std::vector<double> seconds;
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
    digits.push_back(run.digits);
    evaluations.push_back(run.evaluations_to_target);
    seconds.push_back(run.seconds_to_target);
    log_ratios += std::log(ratios[i]);
  }
  standing.median_digits = median(std::move(digits));
  standing.median_evaluations = median(std::move(evaluations));
  standing.median_seconds = median(std::move(seconds));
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
  const std::vector<const Attempt*> best = find_best(benchmark, references, attempts);
  // Backwards, so that of a problem's criteria the first has the last word.
  for (std::size_t i = references.size(); i-- > 0;) {
    ComparedProblem& problem = comparison.problems[benchmark.references()[i].problem];
    problem.parameters = std::max(problem.parameters, references[i].estimates.size());
    if (!best[i] && is_optimum(problem.status)) continue;
    problem.status = (best[i] ? *best[i] : references[i]).diagnosis.status;
    problem.message = best[i] ? "" : references[i].message;
  }
  comparison.runs.reserve(attempts.size());
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const RunSpec& spec = benchmark.runs()[i];
    comparison.runs.push_back(
        scored_run(spec, attempts[i], references[spec.reference], best[spec.reference]));
  }
  rank(comparison);
  return comparison;
}

}  // namespace nestim
