// NESTIM_RAW asks for one run of the algorithm, without the heuristics that suit scaled variables.
#include <cmath>

#include <doctest/doctest.h>

#include "host.hpp"

using namespace nestim;
using namespace nestim::test;

namespace {

// The points that a minimizer evaluates, and last the one that it returns.
std::vector<std::vector<double>> path_of(const std::string& name, Problem problem, bool is_raw) {
  std::vector<std::vector<double>> path;
  problem.flags = is_raw ? std::uint32_t{NESTIM_RAW} : 0;
  problem.extra = [&](std::span<const double> x) {
    path.emplace_back(x.begin(), x.end());
    return 0.0;
  };
  Solver(name, problem.start.size())(problem);
  return path;
}

}  // namespace

TEST_CASE("every local minimizer finds the bottom of a bowl in a raw run") {
  Problem problem = bowl(2);
  problem.flags = NESTIM_RAW;
  for (const MinimizerPlugin& plugin : searchers(2)) {
    CAPTURE(plugin.name);
    if (!is_global(plugin)) CHECK(check::run_checked(Solver(plugin, 2), problem).value < 1e-6);
  }
}

TEST_CASE("a raw run of NLopt takes NLopt's own first step, and is not repeated") {
  const auto raw = path_of("nlopt:LN_NELDERMEAD", bowl(2), true);
  const auto usual = path_of("nlopt:LN_NELDERMEAD", bowl(2), false);
  CHECK(raw[1][0] == 1.5);  // a quarter of the box
  CHECK(usual[1][0] == 0.25);
  const auto leaves_minimum = [](const auto& path) {
    const auto is_near = [](const auto& x) { return std::hypot(x[0] - 0.7, x[1] - 0.7) < 0.01; };
    const auto is_there = [](const auto& x) { return std::hypot(x[0] - 0.7, x[1] - 0.7) < 1e-5; };
    return !std::all_of(std::ranges::find_if(path, is_there), path.end(), is_near);
  };
  CHECK(leaves_minimum(usual));
  CHECK(!leaves_minimum(raw));
}

TEST_CASE("a raw run's steps are neither capped nor stretched") {
  const Problem far{[](Point x) { return (x[0] - 1e3) * (x[0] - 1e3); }, {0}, {-inf}, {inf}};
  for (const std::string name : {"brent", "gradient-descent"}) {
    CAPTURE(name);
    CHECK(path_of(name, far, true).size() < 12);
    CHECK(path_of(name, far, false).size() > 25);
  }
  // Down this wall each Newton step is 1 long.
  const Problem wall{[](Point x) { return std::exp(x[0]) - x[0]; }, {30}, {-inf}, {inf}};
  CHECK(path_of("newton", wall, true).size() > 30);
  CHECK(path_of("newton", wall, false).size() < 25);
}

TEST_CASE("the three names of DIRECT without rescaling run one algorithm") {
  Problem problem = rosenbrock();
  problem.max_evaluations = 200;
  const auto path = path_of("nlopt:GN_DIRECT_L_NOSCAL", problem, true);
  CHECK(path_of("nlopt:GN_DIRECT_NOSCAL", problem, true) == path);
  CHECK(path_of("nlopt:GN_DIRECT_L_RAND_NOSCAL", problem, true) == path);
}
