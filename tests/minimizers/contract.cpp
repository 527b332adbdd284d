// What every installed minimizer must do, however good or bad it is at minimizing.
#include <algorithm>
#include <cmath>
#include <thread>

#include <doctest/doctest.h>

#include <nestim/support/random.hpp>

#include "host.hpp"

using namespace nestim;
using namespace nestim::test;

namespace {

template <class Check>
void for_each_searcher(Check check) {
  for (const std::size_t dimension : {1, 2}) {
    for (const MinimizerPlugin& plugin : searchers(dimension)) {
      CAPTURE(plugin.name);
      CAPTURE(dimension);
      check(plugin, dimension);
    }
  }
}

Outcome run_checked(const Solver& solver, const Problem& problem) {
  Outcome outcome = solver(problem);
  CHECK(outcome.illegal_points == 0);
  CHECK(outcome.calls_after_stop <= 1);
  CHECK(outcome.status == (outcome.least_seen < inf ? NESTIM_OK : NESTIM_INFEASIBLE));
  if (outcome.status == NESTIM_OK)
    CHECK(outcome.value <= outcome.least_seen + 1e-9 * (1 + std::abs(outcome.least_seen)));
  if (outcome.status != NESTIM_OK || outcome.calls_after_stop > 0) CHECK_FALSE(outcome.success);
  return outcome;
}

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

}  // namespace

TEST_CASE("a budget is kept, and the best point so far returned") {
  for_each_searcher([](const MinimizerPlugin& plugin, std::size_t dimension) {
    const Solver solver(plugin, dimension);
    Problem problem = dimension == 1 ? bowl(1, 2.5) : rosenbrock();
    for (const std::uint64_t budget : {0, 1, 2, 3, 7, 30}) {
      problem.max_evaluations = budget;
      const Outcome outcome = run_checked(solver, problem);
      if (budget <= 2) CHECK_FALSE(outcome.success);
    }
  });
}

TEST_CASE("a function that is nowhere finite is infeasible") {
  for_each_searcher([](const MinimizerPlugin& plugin, std::size_t dimension) {
    Problem problem = bowl(dimension);
    problem.function = [](Point) { return NAN; };
    problem.max_evaluations = 200;
    CHECK(run_checked(Solver(plugin, dimension), problem).status == NESTIM_INFEASIBLE);
  });
}

TEST_CASE("awkward values and boxes cause no hang, crash or illegal point") {
  for_each_searcher([](const MinimizerPlugin& plugin, std::size_t dimension) {
    const Solver solver(plugin, dimension);
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      CAPTURE(seed);
      RandomStream random(seed);
      run_checked(solver, awkward_problem(dimension, random));
    }
  });
}

TEST_CASE("a seed gives one result, whatever the thread and the instance's past") {
  for_each_searcher([](const MinimizerPlugin& plugin, std::size_t dimension) {
    Problem problem = bowl(dimension);
    problem.max_evaluations = 150;
    Outcome elsewhere;
    std::thread thread([&] { elsewhere = Solver(plugin, dimension)(problem); });
    const Solver solver(plugin, dimension);
    Problem other = bowl(dimension, -2);
    other.seed = 99;
    other.max_evaluations = 150;
    solver(other);
    const Outcome here = solver(problem);
    thread.join();
    CHECK(here == elsewhere);
  });
}

TEST_CASE("another seed gives another search") {
  const Solver solver("nlopt:GN_CRS2_LM", 2);
  Problem problem = rosenbrock();
  problem.max_evaluations = 100;
  const Outcome first = solver(problem);
  problem.seed += std::uint64_t{1} << 40;
  CHECK(solver(problem).x != first.x);
}

TEST_CASE("a minimizer nested in itself is reproducible and still finds the minimum") {
  for_each_searcher([](const MinimizerPlugin& plugin, std::size_t dimension) {
    const Solver outer(plugin, dimension);
    const Solver inner(plugin, dimension);
    Problem inside = bowl(dimension, -1);
    inside.max_evaluations = 5;
    Problem problem = bowl(dimension);
    problem.max_evaluations = 600;
    problem.extra = [&](std::span<const double>) { return 0 * inner(inside).value; };
    const Outcome outcome = run_checked(outer, problem);
    CHECK(outcome.value < 0.1);
    problem.max_evaluations = 50;
    CHECK(outer(problem) == outer(problem));
  });
}

TEST_CASE("every minimizer stops of its own accord") {
  Problem problem = bowl(1);
  problem.max_evaluations = 1'000'000'000;
  for (const MinimizerPlugin& plugin : searchers(1)) {
    CAPTURE(plugin.name);
    CHECK(Solver(plugin, 1)(problem).evaluations <= 2001);
  }
}
