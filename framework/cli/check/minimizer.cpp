#include <cmath>

#include <nestim/cli/check/host.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/support/random.hpp>

namespace nestim::check {
namespace {

constexpr std::uint32_t either_constraint = NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES;

double one_of(std::initializer_list<double> choices, RandomStream& random) {
  return choices.begin()[random.below(choices.size())];
}

// A bowl that is scaled, cut off and boxed at random, often absurdly.
Problem awkward_problem(std::size_t dimension, RandomStream& random) {
  Problem problem = bowl(dimension, 4 * random.uniform() - 2);
  const double factor = one_of({1, 1, 1e3, 1e-12, 1e12, 1e300, 0, -1}, random);
  const double offset = one_of({0, 1e6, -1e9}, random);
  const double edge = one_of({inf, 1, 0.1, -0.1}, random);
  const double beyond = one_of({inf, NAN, 1e308}, random);
  problem.function = [=, smooth = problem.function](Point x) {
    return x[0].real() > edge ? beyond : factor * smooth(x) + offset;
  };
  for (std::size_t i = 0; i < dimension; ++i) {
    problem.lower[i] = -one_of({0, 1e-10, 0.3, 3, 30, 1e300}, random);
    problem.upper[i] = one_of({0, 1e-10, 0.3, 3, 30, 1e300}, random);
  }
  problem.max_evaluations = 200;
  problem.flags = random.below(2) == 0 ? 0 : std::uint32_t{NESTIM_RAW};
  return problem;
}

// Constraints that are scaled and cut off at random.
Problem awkwardly_constrained(Problem problem, RandomStream& random) {
  for (Function& constraint : problem.constraints) {
    const double factor = one_of({1, 1, 1e-12, 1e12, 1e300, 0, -1}, random);
    const double edge = one_of({inf, 2, 1.8, 1}, random);
    constraint = [=, smooth = constraint](Point x) {
      return x[0].real() > edge ? NAN : factor * smooth(x);
    };
  }
  problem.max_evaluations = 100;
  problem.flags = random.below(2) == 0 ? 0 : std::uint32_t{NESTIM_RAW};
  return problem;
}

void check_budgets(const Solver& solver, Problem problem) {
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
  list.run("budgets are kept",
           [&] { check_budgets(solver, dimension == 2 ? rosenbrock() : bowl(dimension, 2.5)); });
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

void check_constraints(const MinimizerPlugin& plugin, std::size_t dimension, Checklist& list) {
  const Solver solver(plugin, dimension);
  const std::uint32_t takes = plugin.method->takes & either_constraint;
  const auto check_minimum = [&](std::uint32_t kinds) {
    constexpr double near = 0.05;
    ConstrainedProblem problem = near_sphere(dimension, kinds);
    problem.max_evaluations = 2000;
    const Outcome outcome = run_checked(solver, problem);
    expect(outcome.violation < near, "it misses a constraint by {:g}", outcome.violation);
    // A global search seldom hits an equality, and then it has no values to compare.
    if (problem.equalities > 0 && (plugin.method->needs & NESTIM_NEEDS_BOX)) return;
    expect(outcome.value < problem.least + near, "it ends at the value {:g}, and the least is {:g}",
           outcome.value, problem.least);
  };
  if (takes & NESTIM_TAKES_EQUALITIES)
    list.run("it takes equalities", [&] { check_minimum(NESTIM_TAKES_EQUALITIES); });
  if (takes & NESTIM_TAKES_INEQUALITIES)
    list.run("it takes inequalities", [&] { check_minimum(NESTIM_TAKES_INEQUALITIES); });
  if (takes == either_constraint && dimension > 1)
    list.run("it takes both kinds of constraint at once", [&] { check_minimum(takes); });

  const Problem usual = near_sphere(dimension, dimension > 1 || takes != either_constraint
                                                   ? takes
                                                   : std::uint32_t{NESTIM_TAKES_INEQUALITIES});
  list.run("budgets are kept under constraints", [&] { check_budgets(solver, usual); });
  list.run("constraints that no point meets are no success", [&] {
    Problem problem = usual;
    problem.constraints[0] = [](Point x) { return 1.0 + x[0] * x[0]; };
    problem.max_evaluations = 300;
    expect(!run_checked(solver, problem).success, "it claims success");
  });
  list.run("bounds are kept, among constraints that are absurd or not finite", [&] {
    for (std::uint64_t seed = 0; seed < 15; ++seed) {
      RandomStream random(seed);
      run_checked(solver, awkwardly_constrained(usual, random));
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
  expect(due != NESTIM_OK || !problem.constraints.empty() ||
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
      if ((method.takes & either_constraint) &&
          dimension == std::min<std::size_t>(fewest + 1, method.max_dimension))
        check_constraints(plugin, dimension, list);
    } else if (dimension == 1) {
      list.run("it takes the closed form", [&] {
        expect(solver(bowl(1)).value == 0, "it ends elsewhere than `solve` put it");
      });
    }
  }
}

}  // namespace nestim::check
