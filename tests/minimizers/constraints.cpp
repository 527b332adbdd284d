// Constraints, in the minimizers that take them and through the augmented Lagrangian.
#include <cmath>

#include <doctest/doctest.h>

#include "host.hpp"

using namespace nestim;
using namespace nestim::test;

namespace {

constexpr std::uint32_t equality = NESTIM_TAKES_EQUALITIES;
constexpr std::uint32_t inequality = NESTIM_TAKES_INEQUALITIES;

void check_solved(const Outcome& outcome, double least) {
  CHECK(outcome.violation < 1e-8);
  CHECK(std::abs(outcome.value - least) < 1e-6);
}

}  // namespace

TEST_CASE("the minimizers that take constraints say so") {
  for (const MinimizerPlugin& plugin : searchers(2)) {
    const auto is_any = [&](std::initializer_list<const char*> parts) {
      return std::ranges::any_of(
          parts, [&](const char* part) { return plugin.name.find(part) != std::string::npos; });
    };
    std::uint32_t due = 0;
    if (is_any({"MMA", "CCSAQ", "AGS", "ORIG_DIRECT"})) due = inequality;
    if (is_any({"sqp", "ipopt", "SLSQP", "COBYLA", "ISRES", "AUGLAG"})) due = equality | inequality;
    CAPTURE(plugin.name);
    CHECK((plugin.method->takes & (equality | inequality)) == due);
  }
}

TEST_CASE("every local minimizer finds a minimum under each kind of constraint") {
  for (const std::size_t dimension : {1, 3}) {
    for (const MinimizerPlugin& plugin : searchers(dimension)) {
      if (is_global(plugin)) continue;
      const Solver solver(plugin, dimension);
      for (const std::uint32_t kinds : {equality, inequality, equality | inequality}) {
        if (dimension == 1 && kinds == (equality | inequality)) continue;
        CAPTURE(plugin.name);
        CAPTURE(dimension);
        CAPTURE(kinds);
        const auto problem = near_sphere(dimension, kinds);
        check_solved(check::run_checked(solver, problem), problem.least);
      }
    }
  }
}

TEST_CASE("a global minimizer ends within the inequalities, and near their minimum") {
  auto problem = near_sphere(2, inequality);
  problem.max_evaluations = 3000;
  for (const MinimizerPlugin& plugin : searchers(2)) {
    if (!is_global(plugin)) continue;
    CAPTURE(plugin.name);
    const Outcome outcome = check::run_checked(Solver(plugin, 2), problem);
    CHECK(outcome.violation < 1e-8);
    CHECK(outcome.value < problem.least + 0.05);
  }
}

TEST_CASE("a library's search that is cut short returns its best feasible point") {
  auto problem = near_sphere(2, inequality);
  problem.start = {-0.2, 0.1};
  for (const std::string& name : installed(
           {"nlopt:LD_SLSQP", "nlopt:LN_COBYLA", "nlopt:LD_AUGLAG", "nlopt:GN_ISRES", "ipopt"})) {
    const Solver solver(name, 2);
    bool has_seen_lower = false;
    for (problem.max_evaluations = 1; problem.max_evaluations < 40; problem.max_evaluations += 3) {
      CAPTURE(name);
      const Outcome outcome = solver(problem);
      CHECK(outcome.violation < 1e-8);
      CHECK(outcome.value <= outcome.least_feasible + 1e-12);
      has_seen_lower |= outcome.least_seen < problem.least - 1e-6;
    }
    CHECK(has_seen_lower);
  }
}

TEST_CASE("the augmented Lagrangian") {
  const Solver newton("newton", 2);
  auto problem = near_sphere(2, equality | inequality);

  SUBCASE("is blind to the units of the constraints") {
    const std::uint64_t usual = newton(problem).evaluations;
    for (double factor = 1e6; Function & constraint : problem.constraints) {
      constraint = [=, plain = constraint](Point x) { return factor * plain(x); };
      factor *= 1e-6;
    }
    const Outcome outcome = newton(problem);
    CHECK(std::abs(outcome.value - problem.least) < 1e-9);
    CHECK(outcome.evaluations < 2 * usual);
  }
  SUBCASE("comes back when the function falls without end outside the constraints") {
    problem = near_sphere(2, inequality);
    problem.function = [](Point x) { return -std::pow(x[0] + x[1], 8) - (x[0] + x[1]) / 1e3; };
    problem.start = {0.1, 0.2};
    problem.lower = {-inf, -inf};
    problem.upper = {inf, inf};
    check_solved(newton(problem), -1.001);
  }
  SUBCASE("keeps to a bound") {
    problem = near_sphere(2, equality);
    problem.lower[0] = 2.5;
    problem.start[0] = 2.8;
    for (const std::string name : {"newton", "nlopt:LN_BOBYQA"}) {
      const Outcome outcome = Solver(name, 2)(problem);
      CHECK(outcome.x[0] == 2.5);
      check_solved(outcome, (1.5 * 1.5 + std::pow(std::sqrt(1.75) - 1, 2)) / 2);
    }
  }
  SUBCASE("keeps a budget, and still ends on the constraints") {
    for (const std::uint64_t budget : {0, 1, 2, 5, 12}) {
      problem.max_evaluations = budget;
      const Outcome outcome = check::run_checked(Solver("nlopt:LN_NELDERMEAD", 2), problem);
      CHECK(!outcome.success);
      CHECK((outcome.violation < 1e-8) == (budget > 0));
    }
  }
  SUBCASE("leads a global search onto an equality, in the right basin") {
    problem = near_sphere(2, equality);
    problem.function = [](Point x) { return x[0] * x[0] * x[0] + x[1] * x[1] * x[1] + x[0]; };
    problem.start = {0.5, -2.8};
    problem.max_evaluations = 3000;
    const Outcome outcome = check::run_checked(Solver("nlopt:GN_DIRECT_L", 2), problem);
    CHECK(outcome.violation < 1e-8);
    CHECK(std::abs(outcome.value + 9 * std::sqrt(8.0)) < 1e-2);
  }
  SUBCASE("gives up on constraints that conflict") {
    problem.constraints.emplace_back([](Point x) { return 2.0 - x[0]; });
    const Outcome outcome = check::run_checked(newton, problem);
    CHECK(!outcome.success);
    CHECK(outcome.evaluations < 500);
  }
}
