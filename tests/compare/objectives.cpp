// Stated optima, constraints, zero residuals, counts and profiles.
#include <nestim/result/comparison_profiles.hpp>
#include <nestim/study/compare/progress.hpp>

#include "compare/fixtures.hpp"

namespace nestim::test {
namespace {

// From x = 1, which `spy:halve` halves 20 times before it jumps to 0.
std::string from_one(const std::string& model) {
  return "[parameters]\nx = { start = 1 }\n[model]\n" + model;
}

Run run_of(const std::string& plan, const std::string& minimizer) {
  return compare_objective(plan, {.minimizers = {minimizer}}).runs.at(0);
}

}  // namespace

TEST_CASE("a run is measured in the user's units, whatever unit its search had") {
  for (const bool raw : {false, true}) {
    const Comparison result = compare_objective(from_one("minimize = '5000*(1 + x^2)'"),
                                                {.minimizers = {"spy:halve", "auto"}, .raw = raw});
    for (const Run& run : result.runs) {
      CHECK(run.solved());
      CHECK(run.best_known == near(5000, 1e-12));
      CHECK(run.trace.at(0).gap == near(5000, 1e-12));
    }
    // Evaluation k has 4^(1 - k) of the way left, and the target is a millionth.
    CHECK(result.runs[0].evaluations_to_target == 11);
    CHECK(result.runs[0].values_to_accuracy == PerAccuracy{3, 6, 10, 13});
    CHECK(data_profiles(result, cost_at_accuracy(1))[0].at(0).x == 6 / 2.0);
  }
}

TEST_CASE("a large constant does not make the start good enough") {
  CHECK_FALSE(run_of(from_one("minimize = '1e7 + x^2'\noptimum = 1e7"), "rogue:idle").solved());
  CHECK_FALSE(run_of(from_one("minimize = '1e-20*x^2'\noptimum = 0"), "rogue:idle").solved());
}

TEST_CASE("a stated optimum is solved on a ridge, which is otherwise not ranked") {
  const std::string ridge =
      "[parameters]\na = { start = 3 }\nb = { start = 4 }\n[model]\nminimize = '(a + b - 2)^2 + "
      "1'\n";
  CHECK(run_of(ridge, "auto").outcome == Outcome::no_optimum);
  for (const char* minimizer : {"auto", "nlopt:LN_NELDERMEAD"}) {
    const Run run = run_of(ridge + "optimum = 1", minimizer);
    CHECK(run.solved());
    CHECK_FALSE(is_optimum(run.status));
    CHECK_FALSE(run.false_claim);
  }
}

TEST_CASE("a constant in the objective does not make every local minimum the stated one") {
  const std::string wells = from_one("minimize = '1e6 + (x^2 - 1)^2 + 0.2*x'\n");
  CHECK(run_of(wells + "optimum = 999999.7976", "newton").outcome == Outcome::missed);
  CHECK(run_of(wells + "optimum = 1000000.1974", "newton").solved());
}

TEST_CASE("any stated optimum counts, but no other, and a lower value is pointed out") {
  // Its minima are 0 at x = 1, and -16/3 at x = -1.
  const std::string wells = from_one("minimize = 'x^4*3 - 4*x^3/3 - 6*x^2 + 4*x + 1/3'\n");
  const Run second = run_of(wells + "optimum = [-5.33333333333, 0]", "newton");
  CHECK(second.solved());
  CHECK(second.best_known == 0);
  CHECK_FALSE(second.below_stated);

  const Run between = run_of(wells + "optimum = [-5.33333333333, 2]", "newton");
  CHECK(between.outcome == Outcome::missed);
  CHECK(between.best_known == -5.33333333333);
  CHECK(std::isnan(between.digits));

  const Run lower = run_of(wells + "optimum = 2", "newton");
  CHECK(lower.solved());
  CHECK(lower.below_stated);
  CHECK(says(lower.message, "the least that the plan states is 2"));
}

TEST_CASE("a point that misses a constraint is never solved, and reaches nothing on the way") {
  // It ends at x = 0, with the stated value.
  const Run outside = run_of(
      from_one("minimize = '(x*(x - 2))^2'\nconstraints = ['x >= 0.9']\noptimum = 0"), "spy:halve");
  CHECK(outside.outcome == Outcome::missed);
  CHECK(outside.false_claim);
  CHECK_FALSE(outside.below_stated);
  CHECK(std::isnan(outside.values_to_accuracy[0]));

  // Every value is lower than the optimum until the last, which alone is feasible.
  const Run inside =
      run_of(from_one("minimize = '-x'\nconstraints = ['x <= 0']\noptimum = 0"), "spy:halve");
  CHECK(inside.solved());
  CHECK(inside.evaluations_to_target == 22);
  CHECK(inside.values_to_accuracy[0] == 22);
}

TEST_CASE("values, gradients and Hessians are each counted once at a point") {
  const Run run = run_of(from_one("minimize = '1 + x^2'"), "spy:apart");
  CHECK(run.evaluations == 22 + 3 + 2);
  CHECK(run.counts.values == 22);
  CHECK(run.counts.gradients == 3);
  CHECK(run.counts.hessians == 2);
  CHECK(run.counts_to_target.values == 11);
  CHECK(run.values_to_accuracy == PerAccuracy{3, 6, 10, 13});
  const Counts squares = run_of(rosenbrock, "levenberg-marquardt").counts;
  CHECK(squares.gradients == squares.values);
  CHECK(squares.hessians == 0);
}

TEST_CASE("residuals that vanish are solved by all who come near, with or without data") {
  const CompareSettings settings{
      .minimizers = {"rogue:idle", "auto", "newton", "nlopt:LD_SLSQP", "nlopt:LN_NELDERMEAD"}};
  const Column x = generate(12, [](std::size_t row) { return static_cast<double>(row); });
  const Column y = generate(12, [&](std::size_t row) { return 5 * std::exp(-0.3 * x[row]) + 1; });
  const std::string curve = R"(
[model]
formula = "y ~ a*exp(-b*x) + c"
[parameters]
a = { start = 3 }
b = { start = 0.5 }
c = { start = 2 }
)";
  for (const Comparison& result :
       {compare_objective(rosenbrock, settings), compare_on(curve, csv_of(x, y), settings)}) {
    for (const Run& run : result.runs) {
      CHECK(run.solved() == (run.contender > 0));
      CHECK(run.false_claim == (run.contender == 0));
      CHECK((run.digits > 5) == (run.contender > 0));
    }
  }
}

TEST_CASE("the accuracy of least squares is that of the sum, and not of its logarithm") {
  // The sum is 4 + 4 a^2, so evaluation k has 4^(1 - k) of the way left.
  const Run run = compare_on("[model]\nformula = 'y ~ a*x'\n[parameters]\na = { start = 100 }\n",
                             csv_of({1, 1, -1, -1}, {1, -1, 1, -1}), {.minimizers = {"spy:halve"}})
                      .runs.at(0);
  CHECK(run.sees == Seen::log_squares);
  CHECK(run.values_to_accuracy == PerAccuracy{3, 6, 10, 13});
}

TEST_CASE("a long run keeps few falls, and knows when each value came to a thousandth") {
  const Column values = generate(100'000, [](std::size_t i) { return -static_cast<double>(i); });
  const std::vector<TracePoint> falls = falls_of(values, -infinity);
  CHECK(falls.size() < 8000);
  CHECK(falls.at(999).evaluations == 1000);
  CHECK(falls.back().evaluations == 100'000);
  const auto are_far = [](const TracePoint& a, const TracePoint& b) {
    return 1000 * (b.evaluations - a.evaluations - 1) > b.evaluations;
  };
  CHECK(std::ranges::adjacent_find(falls, are_far) == falls.end());
}

TEST_CASE("the default search pays for its fit without the constraints") {
  const std::string plan = "[model]\ndistribution = 'weibull'\n";
  const std::string data = csv_of(regular_sample());
  const Run free = compare_on(plan, data).runs.at(0);
  const Run slack = compare_on(plan + "constraints = ['shape <= 1000']", data).runs.at(0);
  CHECK(slack.solved());
  CHECK(slack.evaluations >= free.evaluations);
  CHECK(slack.evaluations_to_target == free.evaluations_to_target);
}

TEST_CASE("a fit under constraints is compared, and may state its optimum") {
  const std::string plan = "[model]\ndistribution = 'weibull'\nconstraints = ['shape <= 1.1']\n";
  const std::string data = csv_of(regular_sample());
  const CompareSettings settings{.minimizers = {"auto", "sqp", "newton", "nlopt:LD_SLSQP"}};
  const Comparison result = compare_on(plan, data, settings);
  for (const Run& run : result.runs) {
    CHECK(run.solved());
    CHECK(run.status == Status::at_bound);
    CHECK(run.trace.back().gap > -1e-5);
  }
  const std::string stated = fmt::format("optimum = {:.9g}\n", result.runs[0].best_known);
  CHECK(std::ranges::all_of(compare_on(plan + stated, data, settings).runs, &Run::solved));
  CHECK_THROWS_WITH(compare_on("[model]\ndistribution = ['weibull', 'gamma']\noptimum = 1", data),
                    doctest::Contains("several groups, models"));
}

}  // namespace nestim::test
