#include <doctest/doctest.h>

#include "cli/results.hpp"

namespace nestim {
namespace {

TEST_CASE_FIXTURE(Terminal, "a column on standard input gives the normal's textbook estimates") {
  write("column", "2\n4\n4\n4\n5\n5\n7\n9\n");
  const json fit = fits_of(nestim("fit - --distribution normal --format json <column")).at(0);
  CHECK(estimate(fit, "mean") == doctest::Approx(5));
  CHECK(estimate(fit, "sd") == doctest::Approx(2));
  CHECK(fit.at("n") == 8);
}

TEST_CASE_FIXTURE(Terminal,
                  "a formula gives the least-squares line, and says what its names were") {
  write("line.csv", "x,y\n0,1\n1,2\n2,2\n3,5\n");
  const std::string line = "fit line.csv --formula 'y ~ a + b*x'";
  const json fit = fits_of(nestim(line + " --format json")).at(0);
  CHECK(estimate(fit, "a") == doctest::Approx(0.7));
  CHECK(estimate(fit, "b") == doctest::Approx(1.2));
  CHECK(holds(nestim(line).out, "Columns: x. Parameters: a, b"));
}

TEST_CASE_FIXTURE(Terminal, "the example's nested and flat strategies agree") {
  const Outcome outcome =
      nestim("fit '" NESTIM_EXAMPLES "/response-times/nested-and-flat.toml' --format json");
  CHECK(outcome.exit == 0);
  const json fits = fits_of(outcome);
  REQUIRE(fits.size() == 4);
  for (const char* name : {"shift", "scale", "shape"})
    for (const int group : {0, 2})
      CHECK(estimate(fits[group], name) ==
            doctest::Approx(estimate(fits[group + 1], name)).epsilon(1e-3));
}

TEST_CASE_FIXTURE(Terminal, "a printed plan gives the same bytes, from anywhere, on any threads") {
  const std::string line =
      "fit rt.csv --distribution shifted-weibull,normal --by condition --where 'rt < 700' "
      "--minimizer newton --seed 3 ";
  std::filesystem::create_directory(*this / "elsewhere");
  REQUIRE(nestim(line + "--print-plan --output elsewhere/plan.toml").exit == 0);
  const Outcome from_flags = nestim(line + "--format json --threads 1");
  CHECK(fits_of(from_flags).size() == 4);
  CHECK(nestim("fit elsewhere/plan.toml --output fits.json --threads 2").out.empty());
  CHECK(read("fits.json") == from_flags.out);
}

TEST_CASE_FIXTURE(Terminal, "flags override a plan") {
  write("plan.toml", "data.file = 'absent.csv'\nmodel.distribution = 'normal'\n");
  const json fit = fits_of(nestim("fit plan.toml --data rt.csv --distribution weibull "
                                  "--set parameters.shape.fixed=2 --format json"))
                       .at(0);
  CHECK(fit.at("model") == "weibull");
  CHECK(estimate(fit, "shape") == 2);
}

TEST_CASE_FIXTURE(Terminal, "a group that cannot be fitted leaves the others, and status 1") {
  write("more.csv", read("rt.csv") + "=lone,400\n");
  const Outcome outcome = nestim("fit more.csv --distribution weibull --by condition --format csv");
  CHECK(outcome.exit == 1);
  CHECK(holds(outcome.out, "\n'=lone,weibull,default,refused,"));
  CHECK(holds(outcome.out, "\nspeed,weibull,default,converged,shape,"));
}

TEST_CASE_FIXTURE(Terminal, "a run that fails leaves the old output") {
  write("fits.csv", "old");
  CHECK(nestim("fit rt.csv --distribution weibull --response time --output fits.csv").exit == 2);
  CHECK(read("fits.csv") == "old");
}

}  // namespace
}  // namespace nestim
