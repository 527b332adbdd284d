// How close the minimizers come. The framework accepts a remaining gain of 1e-6.
#include <array>
#include <cmath>

#include <doctest/doctest.h>

#include <nestim/support/random.hpp>

#include "host.hpp"

using namespace nestim;
using namespace nestim::test;

namespace {

constexpr double accepted_gain = 1e-6;

// These must converge on hard problems too.
std::vector<std::string> dependable() {
  return installed({"gradient-descent", "sqp", "nlopt:LN_NELDERMEAD", "nlopt:LN_SBPLX",
                    "nlopt:LN_BOBYQA", "nlopt:LD_LBFGS", "nlopt:LD_SLSQP", "nlopt:LD_MMA",
                    "nlopt:LD_TNEWTON_PRECOND", "nlopt:LD_TNEWTON", "ceres:lbfgs", "ceres:bfgs",
                    "ipopt:lbfgs"});
}

Problem line(Function function, double start, double lower = -inf, double upper = inf) {
  return {std::move(function), {start}, {lower}, {upper}};
}

// Searches variable `level` of `theta`, and for each of its values the later ones.
double nest(std::span<const Solver> solvers, const Problem& whole, std::vector<Number>& theta,
            std::size_t level = 0) {
  if (level == theta.size()) return whole.function(theta).real();
  // At an inner optimum, the derivative of the profile is the partial derivative.
  const auto profile = [&](Point x) {
    theta[level] = x[0].real();
    if (x[0].imag() == 0) return Number(nest(solvers, whole, theta, level + 1));
    std::vector<Number> moved = theta;
    moved[level] = x[0];
    return whole.function(moved);
  };
  Problem problem = line(profile, theta[level].real(), whole.lower[level], whole.upper[level]);
  problem.tolerance = 1e-10 / std::pow(30, level);
  return solvers[level](problem).value;
}

}  // namespace

TEST_CASE("every minimizer finds the bottom of a bowl, whatever is added to it") {
  for (const std::size_t dimension : {1, 3}) {
    for (const MinimizerPlugin& plugin : searchers(dimension)) {
      CAPTURE(plugin.name);
      CAPTURE(dimension);
      Problem problem = bowl(dimension);
      if (is_global(plugin)) problem.max_evaluations = 2000;
      problem.extra = [](std::span<const double>) { return 1e6; };
      CHECK(Solver(plugin, dimension)(problem).value - 1e6 <
            (is_global(plugin) ? 0.1 : accepted_gain));
    }
  }
}

TEST_CASE("every local minimizer finds a minimum on, near or far from a bound") {
  for (const std::size_t dimension : {1, 2}) {
    for (const MinimizerPlugin& plugin : searchers(dimension)) {
      if (is_global(plugin)) continue;
      CAPTURE(plugin.name);
      CAPTURE(dimension);
      const Solver solver(plugin, dimension);
      for (const double bound : {0.4, 0.71, inf}) {
        CAPTURE(bound);
        Problem problem = bowl(dimension);
        problem.upper[0] = bound;
        problem.lower[0] = -1e-10;
        std::vector<Number> optimum(dimension, 0.7);
        optimum[0] = std::min(bound, 0.7);
        CHECK(solver(problem).value - problem.function(optimum).real() < accepted_gain);
      }
    }
  }
}

TEST_CASE("dependable minimizers solve Rosenbrock's valley, in a box and beside a hole") {
  for (const std::string& name : dependable()) {
    CAPTURE(name);
    const Solver solver(name, 2);
    Problem problem = rosenbrock();
    problem.max_evaluations = 100000;
    CHECK(solver(problem).value < accepted_gain);
    problem.extra = [](std::span<const double> x) { return x[1] > 1.1 || x[0] > 1.1 ? NAN : 0; };
    CHECK(solver(problem).value < accepted_gain);
    problem.extra = nullptr;
    problem.upper[0] = 0.5;
    CHECK(solver(problem).value < 0.25 + accepted_gain);
  }
}

TEST_CASE("dependable minimizers agree on a Weibull likelihood, and avoid its pole") {
  for (const double shape : {1.5, 3.0, 6.0}) {
    CAPTURE(shape);
    Problem problem = weibull(32, shape);
    problem.max_evaluations = 50000;
    const double least = Solver("nlopt:LD_SLSQP", 3)(problem).value;
    std::vector<std::string> names = installed({"ceres", "ceres:dogleg", "ipopt"});
    std::ranges::copy(dependable(), std::back_inserter(names));
    for (const std::string& name : names) {
      CAPTURE(name);
      CHECK(std::abs(Solver(name, 3)(problem).value - least) < accepted_gain);
    }
  }
}

TEST_CASE("three nested searches reach the flat optimum") {
  const Problem problem = weibull(16, 2.5);
  const double least = Solver("nlopt:LD_SLSQP", 3)(problem).value;
  for (const std::string name :
       {"brent", "gradient-descent", "nlopt:LN_BOBYQA", "nlopt:LD_LBFGS"}) {
    CAPTURE(name);
    const std::array<Solver, 3> solvers{Solver(name, 1), Solver(name, 1), Solver(name, 1)};
    std::vector<Number> theta(problem.start.begin(), problem.start.end());
    CHECK(std::abs(nest(solvers, problem, theta) - least) < 1e-8);
  }
}

TEST_CASE("brent and gradient-descent solve skewed valleys of any depth from any side") {
  RandomStream random(1);
  for (const std::string name : {"brent", "gradient-descent"}) {
    const Solver solver(name, 1);
    for (int i = 0; i < 1000; ++i) {
      const double depth = std::pow(10, 7 * random.uniform() - 1);
      const double skew = (random.below(2) ? 1 : -1) * std::pow(10, 2 * random.uniform() - 1);
      const double start = (random.below(2) ? 1 : -1) * std::pow(10, 7 * random.uniform() - 6);
      const double upper =
          random.below(2) ? inf : std::max(start, 0.0) + std::pow(random.uniform(), 8);
      const auto valley = [=](Point x) {
        return depth * (std::exp(skew * x[0]) - skew * x[0]) / (skew * skew);
      };
      CAPTURE(name);
      CAPTURE(i);
      const Outcome outcome = solver(line(valley, start, -inf, upper));
      CHECK(outcome.value - depth / (skew * skew) < 1e-8 + 1e-14 * outcome.value);
    }
  }
}

TEST_CASE("brent") {
  const Solver brent("brent", 1);
  const Function parabola = [](Point x) { return (x[0] - 2.0) * (x[0] - 2.0); };

  SUBCASE("lands exactly on a bound") {
    CHECK(brent(line(parabola, 0, -5, 1.3)).x[0] == 1.3);
    CHECK(brent(line(parabola, 9, 2.1, inf)).x[0] == 2.1);
    CHECK(brent(line(parabola, 2.1, 2.1, inf)).x[0] == 2.1);
  }
  SUBCASE("stops in a shallow dip on the way to a pole") {
    const auto dip = [](Point x) { return x[0] * x[0] * (1.0 + x[0]); };
    for (const double start : {0.3, 1.0, 2.2, 3.7})
      CHECK(std::abs(brent(line(dip, start)).x[0]) < 1e-4);
  }
  SUBCASE("reaches a distant minimum in few steps") {
    const Outcome outcome = brent(line(parabola, 1e6));
    CHECK(outcome.value < 1e-9);
    CHECK(outcome.evaluations < 100);
  }
  SUBCASE("leaves an infeasible start, and finds the edge of an infeasible region") {
    Problem problem = line(parabola, 5);
    problem.extra = [](std::span<const double> x) { return x[0] > 1 ? inf : 0; };
    CHECK(brent(problem).value < 1 + 1e-9);
  }
  SUBCASE("finds a kink") {
    CHECK(brent(line([](Point x) { return std::abs(x[0] - 0.3); }, 2)).value < 1e-8);
  }
  SUBCASE("is cheap from a warm start") {
    Problem problem = bowl(1);
    problem.start = {0.7001};
    CHECK(brent(problem).evaluations <= 5);
  }
}

TEST_CASE("closed-form asks the host, and evaluates nothing") {
  const Solver solver("closed-form", 1);
  Problem problem = bowl(1);
  const Outcome outcome = solver(problem);
  CHECK(outcome.success);
  CHECK(outcome.x[0] == 0.7);
  CHECK(outcome.evaluations == 0);
  problem.function = [](Point) { return NAN; };
  CHECK(solver(problem).status == NESTIM_INFEASIBLE);
}
