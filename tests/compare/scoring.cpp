// What counts as solved, and the figures of a run, against `fit` and against arithmetic.
#include "compare/fixtures.hpp"

namespace nestim::test {
namespace {

const std::string nested = R"(
[[strategy]]
name = "nested"
minimizer = "brent"
levels = [{ parameters = ["shift"] }, { parameters = ["shape"] },
          { parameters = ["scale"], minimizer = "closed-form" }]
)";

Fit fit_by(const std::string& minimizer, const std::string& options = "") {
  const std::string strategy = fmt::format(
      "[[strategy]]\nname = 's'\nminimizer = {{ name = '{}'{} }}\n", minimizer, options);
  return fit_one(weibull + (minimizer == "auto" ? "" : strategy), table_of(regular_sample()));
}

}  // namespace

TEST_CASE("a run is the fit that the same minimizer gives, and its digits are that fit's") {
  const Comparison result =
      compare_on_regular({.minimizers = {"auto", "newton", "nlopt:LN_NELDERMEAD"}});
  const Fit best = fit_by("auto");
  REQUIRE(result.runs.size() == 3);
  CHECK(result.problems.at(0).parameters == 3);
  for (const Run& run : result.runs) {
    const Fit fit = fit_by(result.contenders[run.contender].minimizer);
    CHECK(run.solved());
    CHECK(run.status == fit.status);
    CHECK(run.objective == fit.objective);
    CHECK(run.evaluations == fit.evaluations);
    CHECK(run.best_known == best.objective);
    double error = 1e-10;
    for (const Estimate& truth : best.parameters)
      error = std::max(error, std::abs(fit[truth.name].estimate / truth.estimate - 1));
    CHECK(run.digits == near(-std::log10(error), 1e-5));
    CHECK(run.seconds_to_target > 0);
    CHECK(run.seconds_to_target <= run.seconds);
  }
}

TEST_CASE("the target is reached with the evaluations reported, and not with one fewer") {
  const Run run = compare_on_regular({.minimizers = {"nlopt:LN_NELDERMEAD"}}).runs.at(0);
  const auto gap_after = [&](double evaluations) {
    const std::string limit = fmt::format(", max_evaluations = {}", evaluations);
    return fit_by("nlopt:LN_NELDERMEAD", limit).objective - run.best_known;
  };
  // The limit also counts calls that repeat a point, which are no evaluations.
  const auto limit_for = [&](double evaluations) {
    double limit = evaluations;
    while (static_cast<double>(
               fit_by("nlopt:LN_NELDERMEAD", fmt::format(", max_evaluations = {}", limit))
                   .evaluations) < evaluations)
      ++limit;
    return limit;
  };
  CHECK(gap_after(limit_for(run.evaluations_to_target)) <= 1e-6);
  CHECK(gap_after(limit_for(run.evaluations_to_target - 1)) > 1e-6);

  REQUIRE(run.trace.size() > 5);
  CHECK(run.trace.size() < 60);
  CHECK(run.trace.front().evaluations == 1);
  CHECK(run.trace.back().gap < 1e-6);
  CHECK(std::ranges::is_sorted(run.trace, {}, &TracePoint::evaluations));
  CHECK(std::ranges::is_sorted(run.trace, std::greater(), &TracePoint::gap));
  const TracePoint& early = run.trace[4];
  CHECK(early.gap == near(gap_after(limit_for(static_cast<double>(early.evaluations))), 1e-6));
}

TEST_CASE("a claim of success short of the optimum is false, and ranks last") {
  const Comparison result = compare_on_regular({.minimizers = {"rogue:idle", "newton"}});
  const Run& idle = result.runs.at(0);
  CHECK(idle.outcome == Outcome::missed);
  CHECK(idle.false_claim);
  CHECK(std::isnan(idle.evaluations_to_target));
  CHECK_FALSE(result.runs.at(1).false_claim);
  CHECK(result.ranking.at(0).contender == 1);
  CHECK(result.ranking.at(1).false_claims == 1);
}

TEST_CASE("a run into the pole is lower than the optimum, and neither solved nor the best known") {
  const std::string plan = weibull + R"(
[[strategy]]
name = "profile"
levels = [{ parameters = ["shift"] }, { parameters = ["shape", "scale"] }]
)";
  const Column sample{310, 322, 335, 351, 364, 380, 401, 433, 345, 372, 358, 391};
  const Comparison result =
      compare_on(plan, csv_of(sample), {.minimizers = {"rogue:plunge", "brent"}});
  const Run& plunge = result.runs.at(0);
  REQUIRE(result.runs.at(1).solved());
  CHECK(plunge.objective < plunge.best_known - 1);
  CHECK(plunge.outcome == Outcome::missed);
  CHECK(plunge.false_claim);
  CHECK(says(plunge.message, "pole"));
}

TEST_CASE("a problem with no optimum is reported, and left out of the ranking") {
  const Comparison result =
      compare_on(weibull, csv_of(weibull_sample(30, 0.5, 1)), {.minimizers = {"auto", "newton"}});
  CHECK(result.problems.at(0).status == Status::unbounded);
  CHECK(says(result.problems.at(0).message, "no maximum"));
  for (const Run& run : result.runs) {
    CHECK(run.outcome == Outcome::no_optimum);
    CHECK(run.status == Status::unbounded);
    CHECK(result.ranking.at(run.contender).runs == 0);
  }
}

TEST_CASE("of two certified optima only the lower is solved, whoever found it") {
  RandomStream random(3);
  const Column x = generate(60, [](std::size_t row) { return 0.1 * static_cast<double>(row); });
  const Column y = generate(
      60, [&](std::size_t row) { return std::sin(3 * x[row]) + 0.05 * standard_normal(random); });
  // The default search keeps to the optimum beside a given start; some perturbed starts do better.
  const Comparison result =
      compare_on("[model]\nformula = 'y ~ sin(w*x)'\n[parameters]\nw = { start = 4.3 }\n",
                 csv_of(x, y), {.minimizers = {"newton"}, .starts = 20});
  const Run& first = result.runs.at(0);
  CHECK(first.status == Status::converged);
  CHECK(first.outcome == Outcome::missed);
  CHECK_FALSE(first.false_claim);
  CHECK(says(first.message, "local optimum"));
  CHECK(result.ranking.at(0).solved > 0);
  for (const Run& run : result.runs) CHECK(run.solved() == (run.objective < 0));
}

TEST_CASE("each strategy is scored by its own criterion") {
  const Comparison result = compare_on_regular(
      {}, nested + "[[strategy]]\nname = 'flat'\n[[strategy]]\nname = 'mps'\nestimator = 'mps'\n");
  REQUIRE(result.runs.size() == 3);
  CHECK(std::ranges::all_of(result.runs, &Run::solved));
  CHECK(result.contenders[0].minimizer == "brent > brent > closed-form");
  CHECK(result.contenders[0].label == "nested");
  CHECK(result.contenders[1].minimizer == "auto");
  CHECK(result.runs[0].best_known == result.runs[1].best_known);
  CHECK(std::abs(result.runs[2].best_known - result.runs[1].best_known) > 1);
  const Standing& last = result.ranking.back();
  CHECK(last.contender == 0);
  const double fewest =
      std::min(result.runs[1].evaluations_to_target, result.runs[2].evaluations_to_target);
  CHECK(last.cost_ratio == near(result.runs[0].evaluations_to_target / fewest));
}

TEST_CASE("a mixed estimator's optimum is known closely enough to count digits") {
  const Comparison result = compare_on_regular({.minimizers = {"newton"}}, R"(
[[strategy]]
name = "mixed"
levels = [
  { parameters = ["shift"], estimator = "mps", minimizer = { name = "newton", tolerance = 1e-14 } },
  { parameters = ["shape", "scale"] }]
)");
  CHECK(result.runs.at(0).solved());
  CHECK(result.runs.at(0).digits > 7.5);
}

TEST_CASE("the budget holds for one minimizer, for levels together and for the default search") {
  const std::string flat = "[[strategy]]\nname = 'flat'\nminimizer = 'nlopt:LN_SBPLX'\n";
  const Comparison result =
      compare_on_regular({.budget = 3}, nested + flat + "[[strategy]]\nname = 'default'\n");
  REQUIRE(result.runs.size() == 3);
  for (const Run& run : result.runs) {
    CHECK(run.outcome == Outcome::missed);
    CHECK(run.evaluations <= 3);
    CHECK(says(run.message, "used up its evaluations"));
  }
}

}  // namespace nestim::test
