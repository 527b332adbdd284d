// Factors in formulas, reference levels, and settings for one level.
#include <fmt/format.h>

#include <nestim/plan/write.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "report/scratch_folder.hpp"
#include "trial.hpp"

namespace nestim::test {
namespace {

const std::string two_factors = deaths("a[cell] + t[trt] + k*x");
const std::string with_reference = two_factors + "parameters.t.reference = 1\n";

TEST_CASE("two factors with a reference level agree with survreg, in any order of rows") {
  for (const bool is_reversed : {false, true}) {
    const Fit fit = fit_one(with_reference, trial(is_reversed));
    CHECK(fit.status == Status::converged);
    CHECK(fit.loglik == near(-336.0224311736));
    CHECK(fit.aic == near(2 * 336.0224311736 + 2 * 6));
    CHECK(fit["a[large]"].estimate == near(2.518003490, 1e-5));
    CHECK(fit["t[2]"].estimate == near(-0.2585065844, 1e-5));
    CHECK(fit["t[2]"].std_error == near(0.1357955893, 1e-5));
    CHECK(fit["t[1]"].fixed);
    CHECK(fit["t[1]"].estimate == 0);
  }
}

TEST_CASE("a reference is a label as number or text") {
  for (const char* const label : {"2", "'2'", "2.0"})
    CHECK(fit_one(fmt::format("{}parameters.t.reference = {}", two_factors, label), trial())["t[1]"]
              .estimate == near(0.2585065844, 1e-5));
}

TEST_CASE("brackets mean the same in a parameter's formula and in a typed density") {
  const Fit own = fit_one(R"(
    data = { response = 'time', event = "outcome == 'died'" }
    model.distribution = 'weibull'
    parameters = { scale.formula = 'exp(a[cell] + t[trt] + k*x)', t.reference = 1 }
    inference = { derived.s = 'scale', at = { cell = 'large', trt = 1, x = 0 } })",
                          trial());
  CHECK(own.loglik == near(-336.0224311736));
  CHECK(own["s"].estimate == near(std::exp(2.518003490), 1e-5));

  const Fit typed = fit_one(R"toml(
    model.log_density = "(outcome == 'died')*(log(c/time) + z) - exp(z)"
    parameters = { z.formula = 'c*(log(time) - a[cell] - t[trt] - k*x)', t.reference = 1 })toml",
                            trial());
  CHECK(typed.loglik == near(-336.0224311736));
  CHECK(typed["t[1]"].estimate == 0);
}

TEST_CASE("several columns give a value for each combination") {
  const Fit per = fit_one(R"(
    data = { response = 'time', event = "outcome == 'died'" }
    model.distribution = 'weibull'
    parameters.scale.per = ['cell', 'trt'])",
                          trial());
  CHECK(per.loglik == near(-342.2678794509));
  CHECK(per["scale[large,2]"].estimate == near(std::exp(2.715096233), 1e-5));
  CHECK(per.parameters[1].name == "scale[adeno,2]");

  const Fit cells =
      fit_one(deaths("m + a[cell, trt]") + "parameters.a.reference = ['adeno', 2]", trial());
  CHECK(cells["m"].estimate == near(2.270125011, 1e-5));
  CHECK(cells["a[adeno,1]"].estimate == near(0.3444430415, 1e-5));
}

TEST_CASE("a level of several columns may be typed with a space") {
  const Fit fit = fit_one(deaths("a[cell, trt]") + R"(
    model.constraints = 'a[adeno, 1] = a[adeno,2]'
    parameters.'a[large, 1]'.fixed = 3
    inference.derived.d = 'a[large, 2] - a[large, 1]')",
                          trial());
  CHECK(fit["a[adeno,1]"].estimate == near(fit["a[adeno,2]"].estimate));
  CHECK(fit["d"].estimate == near(fit["a[large,2]"].estimate - 3));
}

TEST_CASE("an interaction beside its margins has treatment contrasts") {
  const Fit fit = fit_one(deaths("a[cell] + t[trt] + i[cell, trt]") +
                              "parameters = { t.reference = 1, i.reference = ['adeno', 1] }",
                          trial());
  CHECK(fit.status == Status::converged);
  CHECK(fit["i[large,1]"].fixed);
  CHECK(fit["i[adeno,2]"].fixed);
  CHECK(fit["i[small,2]"].estimate == near(0.1855797314, 1e-4));
}

TEST_CASE("a reference that multiplies is named as the cause") {
  const std::string product = "model.formula = 'y ~ a[cell]*t[trt]'\n";
  const Fit fit = fit_one(product + "parameters.t.reference = 1", trial());
  CHECK(fit.status == Status::not_identified);
  CHECK(says(fit.message, "t[1] is held at 0, but it multiplies"));
  CHECK(fit.message.ends_with(R"("t[1]" = { fixed = 1 }.)"));
  CHECK(fit_one(product + "parameters.'t[1]'.fixed = 1", trial()).status == Status::converged);
}

TEST_CASE("redundant factors name the reference to set") {
  const auto message = [](const std::string& plan) {
    const Fit fit = fit_one(plan, trial());
    CHECK(fit.status == Status::not_identified);
    return fit.message;
  };
  CHECK(message(two_factors).ends_with(R"([parameters]: t = { reference = "1" }.)"));
  CHECK(says(message("model.formula = 'y ~ a[cell] - t[trt] + m'"),
             R"(: a = { reference = "adeno" } and t = { reference = "1" }.)"));
  CHECK(says(message(deaths("i[cell, trt] + a[cell]")), R"(i = { reference = "adeno,1" })"));
  CHECK(
      says(message("model.formula = 'y ~ a[cell]*t[trt]*x/(K + x)'"), R"("t[1]" = { fixed = 1 })"));
  CHECK_FALSE(says(message("model.formula = 'y ~ a[cell] + b[cell]'"), "reference"));
}

TEST_CASE("each group holds the reference, and one that lacks it says so") {
  const std::string plan = "model.formula = 'y ~ m + a[cell]'\nparameters.a.reference = 'adeno'\n";
  for (const Fit& fit : fit_all(plan + "data.by = 'trt'", trial()).fits) {
    CHECK(fit.status == Status::converged);
    CHECK(fit["a[adeno]"].fixed);
  }
  const Fits split =
      fit_all(plan + R"(data = { by = 'g', compute.g = "cell == 'adeno' or trt == 1" })", trial());
  CHECK(split.fits[0].status == Status::converged);
  CHECK(says(split.fits[1].message, "lack the reference level of a"));
}

TEST_CASE("one level takes settings of its own") {
  const std::string means = "model.formula = 'y ~ a[cell]'\n[parameters]\n";
  const Fit free = fit_one(means, trial());
  const Fit fit = fit_one(means + R"(
    a = { upper = 14 }
    'a[large]' = { upper = 100 }
    'a[adeno]' = { fixed = 20 })",
                          trial());
  CHECK(fit["a[adeno]"].estimate == 20);
  CHECK(fit["a[large]"].estimate == near(free["a[large]"].estimate));
  CHECK(fit["a[small]"].estimate == 14);
  CHECK(says(fit.message, "a[small] is on its upper bound"));

  const Fit held =
      fit_one("strategy.estimator = 'map'\n" + means +
                  "'a[large]'.prior = { distribution = 'normal', mean = 5, sd = 1e-4 }",
              trial());
  CHECK(held["a[large]"].estimate == near(5, 1e-5));
  CHECK(held["a[small]"].estimate == near(free["a[small]"].estimate, 1e-5));

  const Fit signs =
      fit_one("model.formula = 'y ~ s[cell]^2'\nparameters.'s[large]'.start = -3", trial());
  CHECK(signs["s[large]"].estimate == near(-std::sqrt(free["a[large]"].estimate), 1e-6));
}

TEST_CASE("one level of a shift may be fixed, if its own rows lie above it") {
  const std::string plan = R"(
    data.response = 'y'
    model.distribution = 'shifted-exponential'
    parameters.shift.per = 'g'
    parameters.'shift[2]'.fixed = )";
  const Table table = Table().add("y", Column{1, 2, 4, 11, 13, 17}).add("g", {1, 1, 1, 2, 2, 2});
  const Fit fit = fit_one(plan + "10", table);
  CHECK(fit["shift[1]"].estimate == near(1));
  CHECK(fit["scale"].estimate == near(15.0 / 6, 1e-5));
  CHECK(says(fit_one(plan + "12", table).message, "12, the fixed value of shift[2]"));
}

TEST_CASE("resamples and simulations keep the reference at 0") {
  const Fit fit =
      fit_one(with_reference + "inference = { intervals = 'bootstrap', resamples = 100 }", trial());
  CHECK(fit["t[2]"].std_error == near(0.136, 0.3));
  CHECK(fit["t[1]"].estimate == 0);

  const ScratchFolder folder;
  folder.write("design.csv", "g,age\na,60\na,80\nb,60\nb,80\n");
  const Simulation study =
      simulate(parse_plan(R"(
    data.compute.old = 'age > 70'
    model.formula = 'y ~ m + t[g] + b*old'
    parameters.t.reference = 'a'
    simulate = { truth = { m = 1, t = 2, b = 3, sd = 1e-6 }, n = 8, replications = 4 })",
                          "plan", {Override::text("data.file", folder / "design.csv", "")}));
  REQUIRE(study.terms.size() == 4);
  CHECK(study.terms[1].name == "t[b]");
  CHECK(study.notes.empty());
}

TEST_CASE("a written plan is read back the same") {
  const std::string text = to_toml(plan_of(deaths("a + i + b*old") + R"(
    data.compute.old = 'x > 2'
    parameters = { i = { per = ['cell', 'trt'], reference = ['adeno', 1] }, 'i[large,2]'.start = 1 })"));
  const Plan plan = parse_plan(text);
  CHECK(to_toml(plan) == text);
  CHECK(plan.model.link == "log");
  CHECK(plan.data.event->condition == "outcome == 'died'");
  CHECK(plan.data.compute[0].second == "x > 2");
  CHECK(plan.parameters[0].second.reference == std::vector<std::string>{"adeno", "1"});
}

TEST_CASE("mistakes in factors and levels") {
  check_refused(deaths("a[cel]"), {"a[cel]", "Did you mean 'cell'?"});
  check_refused(deaths("a[cell] + a[trt]"), {"[trt] here", "[cell] elsewhere"});
  check_refused(deaths("a[cell, cell]"), {"twice"});
  check_refused(deaths("trt[trt]"), {"'trt' is a column"});
  check_refused(two_factors + "parameters.t.reference = 3", {"plan.toml:5", "no row", "'3'"});
  check_refused(two_factors + "parameters.'a[adno]'.start = 3", {"no row", "'adeno'?"});
  check_refused(two_factors + "parameters.k.reference = 1", {"'k' has one value"});
  check_refused(two_factors + "parameters.'k[1]'.start = 1", {"'k' has one value"});
  check_refused(two_factors + "parameters.t.reference = [1, 2]", {"2 labels", "trt"});
  check_refused(two_factors + "parameters.'a[adeno]'.per = 'trt'", {"one level takes only"});
  check_refused(with_reference + "parameters.'t[1]'.start = 1", {"is a reference"});
  check_refused(two_factors + "parameters = { a.upper = 1, 'a[adeno]'.start = 3 }", {"conflict"});
  check_refused(two_factors + "parameters.shape = { per = 'trt', reference = 1 }", {"held at 0"});
}

}  // namespace
}  // namespace nestim::test
