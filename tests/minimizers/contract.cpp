// What every installed minimizer must do, however good or bad it is at minimizing.
#include <thread>

#include <doctest/doctest.h>

#include <nestim/cli/check/kinds.hpp>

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

}  // namespace

TEST_CASE("every minimizer passes the checks of a plugin") {
  for (const MinimizerPlugin& plugin : searchers(1)) {
    check::Checklist list;
    check::check_minimizer(plugin, list);
    for (const std::string& failure : list.failures()) FAIL_CHECK(failure);
    CHECK(list.passed() >= 4);
  }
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
    const Outcome outcome = check::run_checked(outer, problem);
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
