// Nothing that a minimizer does, or cannot do, costs more than its own row.
#include "compare/fixtures.hpp"

namespace nestim::test {

TEST_CASE("a minimizer that cannot take a problem is a row with the reason") {
  const Comparison result = compare_on_regular(
      {.minimizers = {"brent", "nlopt:GN_DIRECT", "levenberg-marquardt", "closed-form", "newton"}});
  const std::vector<std::string> reasons{"at most 1 parameter", "finite bounds", "least-squares",
                                         "no closed form"};
  for (std::size_t i = 0; i < reasons.size(); ++i) {
    CHECK(result.runs.at(i).outcome == Outcome::unsuited);
    CHECK(says(result.runs.at(i).message, reasons[i]));
  }
  CHECK(result.runs.at(4).solved());
}

TEST_CASE("so is one for which the levels of a factor make too many parameters") {
  const Comparison result = compare_on(
      "[data]\nresponse = 'x'\n[model]\ndistribution = 'exponential'\n"
      "[parameters]\nscale = { per = 'y' }\n",
      csv_of({1, 2, 4, 3, 7, 5}, {1, 1, 1, 2, 2, 2}), {.minimizers = {"brent", "newton"}});
  CHECK(result.runs.at(0).outcome == Outcome::unsuited);
  CHECK(result.runs.at(1).solved());
}

TEST_CASE("a minimizer that throws, crashes, exits or hangs fails alone") {
  const Comparison result =
      compare_on_regular({.minimizers = {"rogue:throw", "rogue:abort", "rogue:exit", "rogue:sleep",
                                         "rogue:deaf", "newton"},
                          .budget = 100,
                          .patience = 1});
  const std::vector<std::string> fates{"it lost its way", "crashed", "exit(3)", "hung", "hung"};
  for (std::size_t i = 0; i < fates.size(); ++i) {
    CHECK(result.runs.at(i).outcome == Outcome::failed);
    CHECK(says(result.runs.at(i).message, fates[i]));
  }
  CHECK(result.runs.at(5).solved());
  CHECK(result.ranking.back().failed == 1);
}

TEST_CASE("a group that cannot be fitted leaves the others") {
  const Comparison result =
      compare_on("[data]\nresponse = 'x'\nby = 'y'\n[model]\ndistribution = ['normal', 'gamma']\n",
                 csv_of({5, 1, 2, 4}, {1, 2, 2, 2}), {.minimizers = {"newton"}});
  REQUIRE(result.problems.size() == 4);
  CHECK(result.problems[1].label == "y=1 gamma");
  CHECK(result.problems[1].status == Status::refused);
  CHECK(result.runs[1].outcome == Outcome::no_optimum);
  CHECK(result.ranking.at(0).runs == 2);
  CHECK(result.ranking.at(0).solved == 2);
}

TEST_CASE("rows with a missing value are counted in a note") {
  const Comparison result =
      compare_on("[data]\nresponse = 'x'\nby = 'y'\n[model]\ndistribution = 'normal'\n",
                 "x,y\n1,a\n2,a\nNA,a\n4,a\n5,\n");
  CHECK(says(result.notes.at(0), "data.csv: 2 rows left out for a missing value"));
}

TEST_CASE("a mistake in a plan is an error with its place, and too many runs are refused") {
  CHECK_THROWS_WITH(compare_on_regular({}, "[[strategy]]\nname = 'a'\nminimizer = 'newtn'\n"),
                    doctest::Contains("plan.toml:5"));
  CHECK_THROWS_WITH(compare_on_regular({.starts = 2'000'000}), doctest::Contains("limit"));
}

}  // namespace nestim::test
