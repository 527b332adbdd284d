// The same starts for all, and the same result however the work is shared.
#include <set>

#include "compare/fixtures.hpp"

namespace nestim::test {

TEST_CASE("every contender gets the same starts, which differ and follow the seed") {
  const CompareSettings settings{.minimizers = {"rogue:idle", "newton", "nlopt:LN_BOBYQA", "auto"},
                                 .starts = 5};
  const Comparison result = compare_on_regular(settings);
  REQUIRE(result.runs.size() == 20);
  std::set<double> gaps;
  for (const Run& run : result.runs) {
    // The idle one stays at its start.
    const Run& idle = result.runs[4 * run.start];
    CHECK(run.trace.at(0).gap == near(idle.objective - idle.best_known, 1e-9));
    gaps.insert(idle.objective);
  }
  CHECK(gaps.size() == 5);

  const Comparison reseeded = compare_on_regular(settings, "[inference]\nseed = 2\n");
  CHECK(reseeded.runs[0].objective == result.runs[0].objective);
  CHECK(reseeded.runs[4].objective != result.runs[4].objective);
}

TEST_CASE("a curve without starts gives all minimizers the same one") {
  RandomStream random(1);
  const Column x = generate(30, [](std::size_t row) { return static_cast<double>(row); });
  const Column y = generate(
      30, [&](std::size_t row) { return 50 * std::exp(-0.2 * x[row]) + standard_normal(random); });
  const Comparison result =
      compare_on("[model]\nformula = 'y ~ a*exp(-b*x)'\n", csv_of(x, y),
                 {.minimizers = {"levenberg-marquardt", "newton", "nlopt:LD_LBFGS"}});
  for (const Run& run : result.runs) {
    CHECK(run.solved());
    CHECK(run.trace.at(0).gap == near(result.runs[0].trace.at(0).gap, 1e-9));
  }
}

TEST_CASE("the framework counts a minimizer's evaluations, and none of the diagnosis's") {
  CHECK(compare_on_regular({.minimizers = {"rogue:wander"}}).runs.at(0).evaluations == 13);
}

TEST_CASE("names and patterns choose minimizers, each once") {
  const auto chosen = [](const std::vector<std::string>& words) {
    std::vector<std::string> names;
    for (const Contender& one : compare_on_regular({.minimizers = words, .budget = 5}).contenders)
      names.push_back(one.label);
    return names;
  };
  CHECK(chosen({"NLOPT:ld_var*", "Newton", "nlopt:LD_VAR1", "auto"}) ==
        std::vector<std::string>{"nlopt:LD_VAR1", "nlopt:LD_VAR2", "newton", "auto"});
  CHECK_THROWS_WITH(chosen({"newtn"}), doctest::Contains("Did you mean 'newton'?"));
  CHECK_THROWS_WITH(chosen({"nlopt:XX_*"}), doctest::Contains("no minimizer matches"));
}

}  // namespace nestim::test
