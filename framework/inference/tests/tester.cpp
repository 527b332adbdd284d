#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/tests/goodness.hpp>
#include <nestim/inference/tests/irregularity.hpp>
#include <nestim/inference/tests/restricted_fit.hpp>
#include <nestim/inference/tests/tester.hpp>

namespace nestim {
namespace {

constexpr const char* nothing_spare = "There are no more values than parameters.";

std::string why_untested(const Solver& solver) {
  return fmt::format("A fit that is {} has no test.", name_of(solver.diagnosis().status));
}

Statistic resampled_ratio(const Problem& problem, const Strategy& strategy,
                          const RestrictedFit& restricted) {
  return [full = std::make_shared<Solver>(problem, strategy),
          null = std::make_shared<Solver>(restricted.problem(), restricted.strategy()),
          has_chi_square = has_known_errors(problem),
          observed = restricted.ratio()](const Sample& sample) {
    // The full fit is the dear one, and can gain no more than the restricted one's chi-square.
    if (is_optimum(null->solve(sample).status) && has_chi_square)
      if (const double most = chi_square_of(*null); most < observed) return most;
    full->solve(sample);
    return likelihood_ratio(*full, *null);
  };
}

}  // namespace

Tester::Tester(const Problem& problem, const Strategy& strategy, const Hypotheses& hypotheses,
               std::size_t threads, Team& team)
    : problem_(problem),
      strategy_(strategy),
      hypotheses_(hypotheses),
      resampling_{.count = hypotheses.resamples,
                  .threads = threads,
                  .team = &team,
                  .seed = strategy.seed,
                  .place = hypotheses.place} {}

std::vector<TestResult> Tester::run(Solver& solver, std::uint64_t stream) {
  // Each round is a lower optimum than the last, and more than one is rare.
  constexpr int most_rounds = 5;
  resampling_.stream = stream;
  std::vector<TestResult> results;
  for (int round = 1;; ++round) {
    results.clear();
    for (std::string& name : hypotheses_.names()) results.push_back({std::move(name)});
    const double before = solver.diagnosis().value;
    const std::size_t first = results.size() - hypotheses_.stated.size();
    for (std::size_t i = first; i < results.size(); ++i)
      test_restriction(hypotheses_.stated[i - first], solver, results[i]);
    if (round == most_rounds || !(solver.diagnosis().value < before)) break;
  }
  if (hypotheses_.has_chi_square) test_chi_square(solver, results[0]);
  if (hypotheses_.has_goodness) test_goodness(solver, results[hypotheses_.has_chi_square ? 1 : 0]);
  return results;
}

void Tester::test_chi_square(Solver& solver, TestResult& result) const {
  if (!is_optimum(solver.diagnosis().status)) {
    result.message = why_untested(solver);
    return;
  }
  // Any other criterion that has this test is the sum of squares itself.
  result.statistic = maximizes_likelihood(strategy_)
                         ? chi_square_of(solver)
                         : solver.diagnosis().value * solver.estimation().criterion().scale();
  result.df = degrees_of_freedom(solver.estimation().model());
  if (!(result.df > 0) || !(result.statistic >= 0)) {
    result.message = nothing_spare;
    return;
  }
  result.kind = TestKind::chi_square;
  result.p = chi_square_tail(result.statistic, result.df);
}

void Tester::test_goodness(Solver& solver, TestResult& result) const {
  if (!is_optimum(solver.diagnosis().status)) {
    result.message = why_untested(solver);
    return;
  }
  result.statistic = anderson_darling(solver);
  if (std::isnan(result.statistic)) {
    result.message = "The fitted cdf could not be computed at every row.";
    return;
  }
  const auto make = [&]() -> Statistic {
    return [refit = std::make_shared<Solver>(problem_, strategy_)](const Sample& sample) {
      return is_optimum(refit->solve(sample).status) ? anderson_darling(*refit) : not_a_number;
    };
  };
  write_bootstrap_p(resampling_, solver, result.statistic, make, result);
}

void Tester::test_restriction(const Hypothesis& hypothesis, Solver& solver,
                              TestResult& result) const {
  const auto fail = [&](std::string why) { result.message = std::move(why); };
  if (!maximizes_likelihood(strategy_))
    return fail("The strategy's criterion is no likelihood, so it has no likelihood ratio.");
  if (!has_least_value(solver)) return fail(why_untested(solver));
  const Model& model = solver.estimation().model();
  Restriction restriction = restriction_of(hypothesis, problem_, model.layout());
  if (!restriction.objection.empty())
    return fail("The test does not apply: " + restriction.objection);
  RestrictedFit restricted(std::move(restriction), hypotheses_.toolkit, solver);
  if (!restricted.failure().empty()) return fail(restricted.failure());
  const double df = restricted.degrees();
  if (df < 1) return fail("The model meets the restriction already.");

  // On a ridge, the count of parameters is not that of the degrees of freedom.
  const bool is_ridge = solver.diagnosis().status == Status::not_identified;
  result.df = is_ridge ? not_a_number : df;
  result.statistic = restricted.ratio();
  const std::optional<std::size_t> sd = regression_sd(model);
  const bool is_f = sd && !is_ridge && !restricted.involves(*sd);
  if (is_f) {
    result.residual_df = degrees_of_freedom(model);
    if (!(result.residual_df > 0)) return fail(nothing_spare);
    result.statistic = f_statistic(restricted.ratio(), model.observations().units().total(), df,
                                   result.residual_df);
  }
  const std::string irregularity = irregularity_of(solver, restricted);
  if (irregularity.empty() && !hypotheses_.always_resamples) {
    result.kind = is_f ? TestKind::f : TestKind::likelihood_ratio;
    result.p = is_f ? f_tail(result.statistic, df, result.residual_df)
                    : chi_square_tail(result.statistic, df);
    return;
  }

  if (!irregularity.empty())
    result.message =
        fmt::format("The {} law does not hold, as {}.", is_f ? "F" : "chi-square", irregularity);
  const auto make = [&] { return resampled_ratio(problem_, strategy_, restricted); };
  write_bootstrap_p(resampling_, restricted.solver(), restricted.ratio(), make, result);
}

}  // namespace nestim
