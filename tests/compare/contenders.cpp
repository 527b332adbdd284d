// Chains, fall-backs and sweeps as contenders.
#include "compare/fixtures.hpp"

namespace nestim::test {
namespace {

const std::string chained = rosenbrock + R"(
[[strategy]]
minimizer = ["spy:halve", "rogue:wander"]
fallback = "levenberg-marquardt"
)";

std::vector<std::string> labels_for(const std::vector<std::string>& words) {
  std::vector<std::string> labels;
  for (const Contender& one :
       compare_objective(rosenbrock, {.minimizers = words, .budget = 2}).contenders)
    labels.push_back(one.label);
  return labels;
}

}  // namespace

TEST_CASE("a chain and its fall-back are one contender, with one budget") {
  const Comparison whole = compare_objective(chained);
  CHECK(whole.contenders.at(0).minimizer == "spy:halve then rogue:wander else levenberg-marquardt");
  CHECK(whole.runs.at(0).solved());
  CHECK(whole.runs.at(0).evaluations > 22 + 12);

  const Run cut = compare_objective(chained, {.budget = 30}).runs.at(0);
  CHECK(cut.outcome == Outcome::missed);
  CHECK(cut.evaluations == 30);
}

TEST_CASE("a minimizer replaces a whole chain, and its fall-back") {
  const Comparison result = compare_objective(chained, {.minimizers = {"spy:halve", "auto"}});
  CHECK(result.runs.at(0).evaluations == 22);
  CHECK_FALSE(result.runs.at(0).solved());
  CHECK(result.runs.at(1).evaluations == compare_objective(rosenbrock).runs.at(0).evaluations);
}

TEST_CASE("the raw mode is of the named minimizers, by the flag or by the plan") {
  const Comparison flagged =
      compare_objective(rosenbrock, {.minimizers = {"newton", "auto"}, .raw = true});
  const Comparison planned = compare_objective(rosenbrock + "[[strategy]]\nraw = true\n",
                                               {.minimizers = {"newton", "auto"}});
  for (const Comparison* result : {&flagged, &planned}) {
    CHECK(result->contenders.at(0).is_raw);
    CHECK(result->runs.at(0).sees == Seen::half_squares);
    CHECK_FALSE(result->contenders.at(1).is_raw);
    CHECK(result->runs.at(1).sees == Seen::squares);
  }
}

TEST_CASE("a sweep is every combination of its values, and they reach the minimizer") {
  CHECK(labels_for(
            {"Newton(tolerance=0.5, 1e-8, max_evaluations=3,4)", "newton(tolerance=.5,5e-1)"}) ==
        std::vector<std::string>{
            "newton(tolerance=0.5,max_evaluations=3)", "newton(tolerance=0.5,max_evaluations=4)",
            "newton(tolerance=1e-08,max_evaluations=3)",
            "newton(tolerance=1e-08,max_evaluations=4)", "newton(tolerance=0.5)"});
  CHECK(labels_for({"nlopt:LD_VAR?(restarts=0)"}).at(1) == "nlopt:LD_VAR2(restarts=0)");
  const Comparison result = compare_objective(
      rosenbrock + "[[strategy]]\nminimizer = { name = 'newton', max_evaluations = 2 }",
      {.minimizers = {"newton(max_evaluations=4,6,900)"}, .budget = 8});
  for (const Run& run : result.runs) CHECK(run.evaluations == 4 + 2 * run.contender);
}

TEST_CASE("a bad sweep is refused, with the reason") {
  const std::string ten = "=1,2,3,4,5,6,7,8,9,10,";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"newton(tolerence=1)", "Did you mean 'tolerance'?"},
      {"newton(tolerance=tight)", "must be a number"},
      {"newton(tolerance=1", "do not end in ')'"},
      {"newton(1,2)", "lack a name or a value"},
      {"newton(tolerance=)", "lack a name or a value"},
      {"newton(tolerance=1,tolerance=2)", "twice"},
      {"auto(tolerance=1)", "has no options"},
      {fmt::format("newton(a{0}b{0}c{0}d=1,2)", ten), "limit of 1000"}};
  for (const auto& mistake : mistakes)
    CHECK_THROWS_WITH(labels_for({mistake.first}), doctest::Contains(mistake.second.c_str()));
}

}  // namespace nestim::test
