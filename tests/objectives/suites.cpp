// The default search on the bundled problems, as they are published and in other units.
#include <algorithm>
#include <cmath>
#include <regex>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nestim/plan/suites.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/random.hpp>

namespace nestim::test {
namespace {

// `factor` and `offset` are what the objective has been given.
std::uint64_t check_solved(const SuiteProblem& problem, const Plan& plan, double factor = 1,
                           double offset = 0) {
  CAPTURE(problem.name);
  const Fit found = fit(plan).fits.at(0);
  const double value = found.objective / factor - offset;
  CAPTURE(value);
  CHECK(std::ranges::any_of(plan.model.optimum, [&](double known) {
    return std::abs(value - known) < 1e-10 + 1e-7 * std::abs(known) + 1e-11 * offset;
  }));
  const bool is_ridge = problem.name == "hs108" || problem.name.find("rank-1") != std::string::npos;
  CHECK((is_ridge ? found.status == Status::not_identified : is_optimum(found.status)));
  return found.evaluations;
}

double any_unit(RandomStream& random) { return std::pow(10.0, 24 * random.uniform() - 12); }

TEST_CASE("the default search solves both suites, in few evaluations") {
  const std::vector<SuiteProblem> problems = suite_problems({"mgh", "hs"});
  REQUIRE(problems.size() == 97);
  std::uint64_t total = 0;
  for (const SuiteProblem& problem : problems) total += check_solved(problem, problem.plan());
  CHECK(total < 3000);
}

TEST_CASE("the units of the objective and of each constraint, and a constant, change nothing") {
  RandomStream random(1);
  const std::regex side("[^<>=]+");
  for (const SuiteProblem& problem : suite_problems({"mgh", "hs"})) {
    Plan plan = problem.plan();
    const bool is_squares = plan.model.minimize.empty();
    std::vector<std::string>& terms = is_squares ? plan.model.residuals : plan.model.minimize;
    const double unit = any_unit(random);
    terms.emplace_back("10");
    for (std::string& term : terms) term = fmt::format("{}*({})", unit, term);
    for (std::string& constraint : plan.model.constraints)
      constraint = std::regex_replace(constraint, side, fmt::format(" {}*($&) ", any_unit(random)));
    check_solved(problem, plan, is_squares ? unit * unit : unit, is_squares ? 100 : 10);
  }
}

TEST_CASE("the units of the variables change nothing") {
  RandomStream random(2);
  for (const SuiteProblem& problem : suite_problems({"mgh", "hs"})) {
    // Its start is symmetric, so rounding decides between its local minima.
    if (problem.name == "hs108") continue;
    Plan plan = problem.plan();
    for (std::size_t i = plan.parameters.size(); i-- > 0;) {
      auto [name, scaled] = plan.parameters[i];
      if (!scaled.start) continue;
      const double unit = any_unit(random);
      for (std::optional<double>* each : {&scaled.start, &scaled.lower, &scaled.upper})
        if (*each) **each *= unit;
      plan.parameters[i].second = {.formula = fmt::format("scaled_{}/{}", name, unit)};
      plan.parameters.emplace_back("scaled_" + name, scaled);
    }
    check_solved(problem, plan);
  }
}

}  // namespace
}  // namespace nestim::test
