// Several models with the rest of a plan, and with the other commands.
#include <fstream>

#include "rivals/lives.hpp"

namespace nestim {
namespace {

// Lines 3 to 8 of the plan.
const std::string line_and_meals =
    model_of("line", "t ~ a + b*x") + model_of("meals", "t ~ a + c*meal");

TEST_CASE_FIXTURE(Lives, "an entry applies to the models that it suits") {
  const std::string plan = line_and_meals +
                           "[parameters]\nc.fixed = 0.5\n[inference]\nat.x = 2\n"
                           "derived = { twice = '2*b', middle = 'a + b*x' }\n";
  const json fits = fitted(plan);
  CHECK(fits[0]["derived"]["twice"]["estimate"] == 2 * estimate(fits[0], "b"));
  CHECK(fits[1]["derived"].empty());
  CHECK(estimate(fits[1], "c") == 0.5);
  CHECK(run(plan).err == "");
}

TEST_CASE_FIXTURE(Lives, "one model predicts beyond the levels of another") {
  const std::string plan = model_of("line", "t ~ a + b*x") + model_of("means", "t ~ m[x]") +
                           "[inference]\nat.x = 9\nderived.far = 'mean()'\n";
  const json fits = fitted(plan);
  CHECK(fits[0]["derived"]["far"]["estimate"].get<double>() ==
        doctest::Approx(estimate(fits[0], "a") + 9 * estimate(fits[0], "b")));
  CHECK(fits[1]["derived"]["far"]["estimate"].is_null());
  check_says(run(plan, "--fitted fitted.csv").out, "no row has the levels");
  check_says(run(plan, "--set model.line=").err, "has no level '9'");
}

TEST_CASE_FIXTURE(Lives, "a setting gets a note if another model has a name very like it") {
  check_says(run(model_of("one", "t ~ a + slope*x") + model_of("two", "t ~ a + slop*x") +
                 "[parameters]\nslope.lower = -9\n")
                 .err,
             "The settings of 'slope' apply only to one");
}

TEST_CASE_FIXTURE(Lives, "the heading lines up long formulas, and merges no parameters") {
  const std::string formula = "t ~ a + " + std::string(70, 'b') + "*x";
  const std::string out = run(model_of("long", formula) + model_of("short", "t ~ a*x")).out;
  check_says(out, "t ~ a*x" + std::string(formula.size() - 7, ' ') + "  mean\n");
  check_says(out, "Columns: x.\n");
  check_says(out, " rss\n");
  check_says(run("sigma = 'w'\n" + line_and_meals).out, " chi-square\n");
}

TEST_CASE_FIXTURE(Lives, "a model's own settings replace the shared ones") {
  const json fits = fitted(line_and_meals + "parameters.a = {}\n[parameters]\na.fixed = 3\n");
  CHECK(estimate(fits[0], "a") == 3);
  CHECK(estimate(fits[1], "a") > 5);
  CHECK(estimate(fitted(model_of("alone", "t ~ a + b*x", "parameters.a.fixed = 4\n"))[0], "a") ==
        4);
}

TEST_CASE_FIXTURE(Lives, "a mistake is reported at the line of its model") {
  const auto check = [&](const std::string& more, const std::string& says) {
    const Outcome outcome = run(line_and_meals + more);
    CHECK(outcome.exit == 2);
    check_says(outcome.err, says);
  };
  check(model_of("third", "t ~ a +* x"), "plan.toml:11:");
  check("distribution = 'weibul'\n", "plan.toml:9: unknown distribution");
  check("parameters.b.start = 1\n", "plan.toml:9: the model has no parameter 'b'");
  check("parameters.sd.start = -1\n[parameters]\nsd.start = 1\n", "plan.toml:9: the start -1");
  check("[parameters]\ncc.start = 1\n", "plan.toml:10: the model has no parameter 'cc'");
  check("[parameters]\ncc.start = 1\n", "Did you mean 'c'?");
  check("[inference]\nderived.d = 'b*c'\n", "suits no other");
  check(model_of("line", "t ~ a*x"), "plan.toml:10: model.2.name is 'line' again");
  check("[[model]]\nformula = 't ~ a*x'\n", "needs the key 'name'");
  check("[[model]]\nname = 'empty'\n", "says nothing of what to fit");
  check("[[model]]\nname = 'bowl'\nminimize = 'x^2'\n", "is an objective");
  check_says(run("sigma = 'w'\n" + line_and_meals + model_of("logs", "log(t) ~ a*x")).err,
             "plan.toml:3: `sigma` is in the units");
}

TEST_CASE_FIXTURE(Lives, "--set changes one model or all, and the printed plan is the same plan") {
  const std::string flags =
      "--set model.meals.parameters.c.fixed=1 --set model.parameters.sd.lower=7 "
      "--set 'model.0.formula=t ~ k*x'";
  const json fits = fitted(line_and_meals, flags);
  CHECK(fits[0]["parameters"].contains("k"));
  CHECK(estimate(fits[1], "c") == 1);
  for (const json& fit : fits) CHECK(estimate(fit, "sd") >= 7);
  run(line_and_meals, flags + " --intervals none --print-plan --output printed.toml");
  CHECK(fits_of(nestim("fit printed.toml --format json")) == fits);
  CHECK(fitted(line_and_meals, "--set model.meals=")[0]["n"] == 60);
}

TEST_CASE_FIXTURE(Lives, "bands and traces have the columns of all models") {
  REQUIRE(run(line_and_meals, "--fitted fitted.csv --bands bands.csv --trace trace.csv").exit == 0);
  const std::vector<CsvRow> rows = csv_rows(read("fitted.csv"));
  REQUIRE(rows.size() == 2 * std::size_t{54});
  CHECK(rows.front().at("x") == "2");
  CHECK(rows.front().at("meal").empty());
  CHECK(rows[54].at("meal") == "7");
  CHECK(csv_rows(read("bands.csv")).back().at("meal") == "10");
  CHECK_FALSE(csv_rows(read("trace.csv")).back().at("c").empty());
}

TEST_CASE_FIXTURE(Lives, "a level that has no count is left out for all models") {
  std::ofstream(*this / "lives.csv", std::ios::app) << "1,d,5,5,1,1,0\n";
  const std::string plan = "count = 'w'\n" + line_and_meals + "parameters.a.per = 'lot'\n";
  REQUIRE(run(plan, "--fitted fitted.csv").exit == 0);
  CHECK(csv_rows(read("fitted.csv")).size() == 2 * std::size_t{54});
  CHECK(fitted(plan)[0]["dropped"] == 6);
}

TEST_CASE_FIXTURE(Lives, "compare takes each model as a problem, and simulate asks for one") {
  const json problems =
      json::parse(run(line_and_meals, "--format json", "compare").out).at("problems");
  REQUIRE(problems.size() == 2);
  CHECK(problems[1]["label"] == "plan meals");
  const std::string study =
      line_and_meals + "[simulate]\ntruth = { a = 1, b = 1, sd = 1 }\nreplications = 2\n";
  check_says(run(study, "", "simulate").err, "--set 'model.meals='");
  CHECK(run(study, "--set model.meals=", "simulate").exit == 0);
}

}  // namespace
}  // namespace nestim
