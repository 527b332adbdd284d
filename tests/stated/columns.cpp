// Conditions in formulas, computed columns, and an event as a condition.
#include <fmt/format.h>

#include <nestim/study/refitter.hpp>

#include "trial.hpp"

namespace nestim::test {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("a condition is 1 or 0, in a formula or as a computed column") {
  const std::string computed = R"(data.compute = { big = "cell == 'large'", far = 'x >= 2' })";
  for (const std::string& plan :
       {deaths("a + b*(cell == 'large') + c*(x >= 2)"),
        deaths("a + b*('adeno' != Cell and cell not in ('small')) + c*(not x < 2 or x > 3)"),
        deaths("a + b*big + c*far") + computed}) {
    const Fit fit = fit_one(plan, trial());
    CHECK(fit.loglik == near(-348.3065859269));
    CHECK(fit["c"].estimate == near(0.3145178110, 1e-5));
  }
}

TEST_CASE("a condition may hold a parameter only where the pieces meet") {
  const Fit knot = fit_one("model.formula = 'y ~ a + b*min(x, k)'", trial());
  const Fit pieces = fit_one("model.formula = 'y ~ a + b*((x < k)*x + (x >= k)*k)'", trial());
  CHECK(pieces.status == Status::converged);
  CHECK(pieces.rss == near(knot.rss));
  const Fit plateau = fit_one("model.formula = 'y ~ a + q*max(k - x, 0)^2'", trial());
  const Fit vertex =
      fit_one("model.formula = 'y ~ a + (x < -b/(2*q))*(b*x + q*x^2) - (x >= -b/(2*q))*b^2/(4*q)'",
              trial());
  CHECK(vertex.rss == near(plateau.rss));
  check_refused("model.formula = 'y ~ a + b*(x > k)'", {"jump", "'k'"});
  check_refused(deaths("a + b*x") + "inference.derived.d = '(a > b)'", {"'d' jump"});
  check_refused(deaths("a + b*(trt == second)"), {"put it in quotes"});
  CHECK(fit_one("model.formula = 'y ~ a + b*(x > k)'\nparameters.k.fixed = 2", trial()).status ==
        Status::converged);
}

TEST_CASE("a computed column serves wherever one of the file does") {
  const Table table = trial();
  const auto column = [&](auto function) {
    return generate(table.rows(), [&](std::size_t row) {
      return function(table.numbers("x")[row], table.numbers("time")[row]);
    });
  };
  Table wider = table;
  wider.add("far", column([](double x, double) { return x > 2 ? 1.0 : 0.0; }))
      .add("w", column([](double x, double) { return x > 2 ? 3.0 : 1.0; }))
      .add("days", column([](double, double time) { return 7 * time; }))
      .add("entry", column([](double, double time) { return time / 2; }));
  const std::string compute =
      "data.compute = { far = 'x > 2', w = '1 + 2*far', days = '7*time', entry = 'time/2' }\n";
  const std::string lives = "model.distribution = 'weibull'\ndata.response = 'days'\n";
  for (const std::string& plan :
       {lives + "data.by = 'far'", lives + "data.where = 'w == 3 and days < 200'",
        lives + "parameters.scale.per = ['far', 'trt']", lives + "data.count = 'w'",
        lives + "data.event = { column = 'far', observed = 0 }", lives + "data.event = 'w < 2'",
        lives + "data.truncate.lower = 'entry'",
        std::string("model.distribution = 'weibull'\ndata.interval = ['entry', 'days']"),
        std::string("model.distribution = 'binomial'\ndata.response = 'hit'\ndata.trials = 'w'"),
        std::string("model.formula = 'log(days) ~ a[far] + b*entry'\ndata.sigma = 'w'")}) {
    CAPTURE(plan);
    const Fits made = fit_all(compute + plan, table);
    const Fits read = fit_all(plan, wider);
    REQUIRE(made.fits.size() == read.fits.size());
    CHECK(made.fits.back().group == read.fits.back().group);
    CHECK(made.fits.back().loglik == near(read.fits.back().loglik, 1e-12));
  }
}

TEST_CASE("at gives a condition its label, and a computed column its own value or its source's") {
  const std::string plan = deaths("a + b*(cell == 'large') + c*far") +
                           "data.compute.far = 'x >= 2'\ninference.derived.s = 'log(scale)'\n";
  for (const char* const at : {"{ cell = 'large', far = 1 }", "{ cell = 'large', x = 3 }"})
    CHECK(fit_one(fmt::format("{}inference.at = {}", plan, at), trial())["s"].estimate ==
          near(2.6605138335 + 0.0049927451 + 0.3145178110, 1e-6));
}

TEST_CASE("a missing value drops the row, unless the condition is settled without it") {
  const Table table = Table()
                          .add("time", Column{1, 2, 4, 8, 16, 32})
                          .add("ended", Column{1, 1, 0, missing_value, 1, 1})
                          .add("cause", labels_of({"a", "b", "", "a", "", "a"}));
  const std::string plan = "model.distribution = 'exponential'\n";
  const Fit fit = fit_one(plan + R"(data.event = "ended == 1 and cause == 'a'")", table);
  CHECK(fit.dropped == 2);
  CHECK(fit["scale"].estimate == near((1 + 2 + 4 + 32) / 2.0));
  CHECK(fit_one(R"toml(model.formula = "time ~ a + b*(cause == 'a')")toml", table).dropped == 2);

  const Fits roots =
      fit_all(plan + "data = { response = 'r', compute.r = 'sqrt(time - 3)' }", table);
  CHECK(roots.fits[0].dropped == 2);
  CHECK(says(roots.notes.at(0), "'r' has no value in 2 rows"));
}

TEST_CASE("a Refitter computes its columns for each sample") {
  Refitter refitter(parse_plan("model.formula = 'y ~ b*z'\ndata.compute.z = '2*x'"), {"x", "y"});
  const Column x{1, 2, 3};
  const Column y{2, 5, 5};
  const std::vector<Refitter::Column> columns{x, y};
  CHECK(refitter.fit(columns)["b"].estimate == near(27.0 / 28));
}

TEST_CASE("an event column with three values is told to censor the others") {
  const std::string plan = "model.distribution = 'weibull'\ndata.response = 'time'\ndata.event = ";
  check_refused(plan + "{ column = 'outcome', observed = 'died' }",
                {R"(event = "outcome == 'died'")", "bias"});
  check_refused(plan + "{ column = 'outcome', observed = 'dead' }", {"no such value"});
  check_refused(plan + "'hit'", {"hit == 1"});
  check_refused(plan + "'outcome == died'", {"in quotes: 'died'"});
  check_refused(plan + "'hit + 1'", {"where a condition is needed"});
  check_refused(plan + "\"outcome == 'Died'\"", {"no row has 'Died'", "'died'?"});
}

TEST_CASE("mistakes in conditions and computed columns") {
  const std::string line = "model.formula = 'y ~ a + b*z'\ndata.compute = ";
  check_refused(deaths("a + b*(cell == 'lareg')"), {"no row has 'lareg'", "'large'?"});
  check_refused(deaths("a + b*(cel == 'large')"), {"no column 'cel'"});
  check_refused(deaths("a + b*(trt = 1)"), {"Write =="});
  check_refused("model.formula = '(x > 1) ~ a*y'", {"compute"});
  check_refused(line + "{ z = 'x', time = 'x' }", {"already a column"});
  check_refused(line + "{ z = 'z + 1' }", {"not yet computed"});
  check_refused(line + "{ z = 'tiem' }", {"plan.toml:2", "'time'?"});
  check_refused(line + "{ z = 'log(hit)' }", {"'z' is infinite"});
  check_refused(line + "{ z = '2*cell' }", {"adeno"});
  check_refused(line + "{ z = 'x' }\nmodel.constraints = 'a*(b > 0) <= 1'", {"cannot hold"});
  std::string doubling = "{ z0 = 'x'";
  for (int i = 1; i < 60; ++i) {
    const std::string last = "z" + std::to_string(i - 1);
    doubling.append(", z" + std::to_string(i)).append(" = '" + last).append("+" + last + "'");
  }
  check_refused(line + doubling + "}", {"limit is 20000"});
}

}  // namespace
}  // namespace nestim::test
