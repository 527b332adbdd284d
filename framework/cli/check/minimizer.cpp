#include <cmath>

#include <nestim/cli/check/host.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/support/random.hpp>

namespace nestim::check {
namespace {

// A bowl that is scaled, cut off and boxed at random, often absurdly.
Problem awkward_problem(std::size_t dimension, RandomStream& random) {
  const auto pick = [&](std::initializer_list<double> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  Problem problem = bowl(dimension, 4 * random.uniform() - 2);
  const double factor = pick({1, 1, 1e3, 1e-12, 1e12, 1e300, 0, -1});
  const double offset = pick({0, 1e6, -1e9});
  const double edge = pick({inf, 1, 0.1, -0.1});
  const double beyond = pick({inf, NAN, 1e308});
  problem.function = [=, smooth = problem.function](Point x) {
    return x[0].real() > edge ? beyond : factor * smooth(x) + offset;
  };
  for (std::size_t i = 0; i < dimension; ++i) {
    problem.lower[i] = -pick({0, 1e-10, 0.3, 3, 30, 1e300});
    problem.upper[i] = pick({0, 1e-10, 0.3, 3, 30, 1e300});
  }
  problem.max_evaluations = 200;
  return problem;
}

void check_budgets(const Solver& solver, std::size_t dimension) {
  Problem problem = dimension == 2 ? rosenbrock() : bowl(dimension, 2.5);
  for (const std::uint64_t budget : {0, 1, 2, 3, 7, 30}) {
    problem.max_evaluations = budget;
    const bool success = run_checked(solver, problem).success;
    expect(budget > 2 || !success, "it claims success on a budget of {}", budget);
  }
}

void check_searches(const Solver& solver, std::size_t dimension, Checklist& list) {
  list.run("it finds the bottom of a bowl, the same each time", [&] {
    Problem problem = bowl(dimension);
    problem.max_evaluations = 2000;
    const Outcome outcome = run_checked(solver, problem);
    expect(outcome.value < 0.1, "it ends at the value {:g}, and the least is 0", outcome.value);
    expect(outcome == solver(problem), "a second run with the same seed differs");
  });
  list.run("budgets are kept", [&] { check_budgets(solver, dimension); });
  list.run("a function that is nowhere finite is infeasible", [&] {
    Problem problem = bowl(dimension);
    problem.function = [](Point) { return NAN; };
    problem.max_evaluations = 200;
    run_checked(solver, problem);
  });
  list.run("bounds are kept, among infeasible points and absurd values", [&] {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      RandomStream random(seed);
      run_checked(solver, awkward_problem(dimension, random));
    }
  });
}

}  // namespace

Outcome run_checked(const Solver& solver, const Problem& problem) {
  Outcome outcome = solver(problem);
  const std::string where =
      fmt::format("with a budget of {} and x[0] from {:g} to {:g}", problem.max_evaluations,
                  problem.lower[0], problem.upper[0]);
  expect(outcome.illegal_points == 0, "{}, {} points are outside the bounds or not finite", where,
         outcome.illegal_points);
  expect(outcome.calls_after_stop <= 1, "{}, it evaluates {} more times after NESTIM_STOP", where,
         outcome.calls_after_stop - 1);
  const nestim_status due = outcome.least_seen < inf ? NESTIM_OK : NESTIM_INFEASIBLE;
  expect(outcome.status == due, "{}, its status is {} and not {}", where, outcome.status, due);
  expect(due != NESTIM_OK ||
             outcome.value <= outcome.least_seen + 1e-9 * (1 + std::abs(outcome.least_seen)),
         "{}, it returns a point of value {:g} after seeing {:g}", where, outcome.value,
         outcome.least_seen);
  expect(!outcome.success || (due == NESTIM_OK && outcome.calls_after_stop == 0),
         "{}, it claims success though it was stopped or met no finite value", where);
  return outcome;
}

void check_minimizer(const MinimizerPlugin& plugin, Checklist& list) {
  const nestim_method& method = *plugin.method;
  const std::size_t fewest = std::max(1U, method.min_dimension);
  for (const std::size_t dimension : {fewest, fewest + 1}) {
    if (dimension > method.max_dimension) break;
    list.turn_to(fmt::format("{} in dimension {}", plugin.name, dimension));
    const Solver solver(plugin, dimension);
    if ((method.needs & NESTIM_NEEDS_CLOSED_FORM) == 0) {
      check_searches(solver, dimension, list);
    } else if (dimension == 1) {
      list.run("it takes the closed form", [&] {
        expect(solver(bowl(1)).value == 0, "it ends elsewhere than `solve` put it");
      });
    }
  }
}

}  // namespace nestim::check
