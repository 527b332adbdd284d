// inverse(y), and ratios of levels.
#include <numeric>

#include <fmt/format.h>

#include "data.hpp"
#include "inference/samples.hpp"

namespace nestim::test {
namespace {

TEST_CASE("unknowns and a relative potency are those of nls, in any unit of dose") {
  for (const double unit : {1.0, 1e-9}) {
    const Fit fit = fit_one(hill_curves + R"toml(
        inference.derived = { dose = 'inverse(reading)', potency = 'ec50[B]/ec50[A]' }
        inference.at = { reading = [20, 70], g = 'A' })toml",
                            responses(unit));
    CHECK(names_of(fit.derived) == std::vector<std::string>{"dose[20]", "dose[70]", "potency"});
    CHECK(fit["dose[20]"].estimate == near(0.34743052 * unit, 1e-6));
    CHECK(fit["dose[20]"].std_error == near(0.018101037 * unit, 1e-5));
    check_profile(fit["dose[20]"], 0.30959161 * unit, 0.38878455 * unit);
    check_profile(fit["dose[70]"], 1.5754814 * unit, 1.9486200 * unit);
    CHECK(fit["potency"].std_error == near(0.159936, 1e-5));
    check_profile(fit["potency"], 2.6049120, 3.3205469);
  }
}

TEST_CASE("lethal doses are those of dose.p") {
  const Table table =
      Table().add("dose", Column{1, 2, 4, 8, 16, 32}).add("dead", Column{1, 5, 8, 9, 16, 17});
  const auto fit_with = [&](const char* inverse_link) {
    return fit_one(
        fmt::format(
            "model.distribution = 'binomial'\nmodel.formula = 'dead ~ {}(a + b*log(dose))'\n"
            "data.trials = 20\ninference.intervals = 'wald'\n"
            "inference.derived = {{ ld50 = 'inverse(0.5)', ld90 = 'inverse(0.9)' }}",
            inverse_link),
        table);
  };
  const Fit logit = fit_with("logistic");
  CHECK(logit["ld50"].estimate == near(6.662126034));
  CHECK(logit["ld90"].estimate == near(42.1769524));
  CHECK(logit["ld90"].upper == near(42.1769524 * std::exp(z_975 * 0.3999117168), 1e-6));
  CHECK(fit_with("pnorm")["ld90"].estimate == near(39.92643308));
}

TEST_CASE("a line's inverse has Fieller's interval, and no ends if the line may be flat") {
  const Line line;
  const Fit fit =
      fit_one(Line::plan + std::string("inference.derived.x0 = 'inverse(20)'"), line.table());
  CHECK(line.at(fit["x0"].estimate) == near(20, 1e-12));
  for (const double end : {fit["x0"].lower, fit["x0"].upper})
    CHECK(std::abs(line.at(end) - 20) == near(t_975 * line.error_at(end), 1e-4));

  const Fit flat =
      fit_one(Line::plan + std::string("inference.derived.x0 = 'inverse(3)'"),
              Table().add("x", Column{1, 2, 3, 4, 5}).add("y", Column{1, 3, 0, 2, 2.5}));
  CHECK(flat["x0"].lower == -infinity);
  CHECK(flat["x0"].upper == infinity);
}

TEST_CASE("next to an asymptote an end is absent, and beyond it there is no value") {
  for (const char* curve : {"top/(1 + (ec50/x)^h)", "top*x/(ec50 + x)"}) {
    const std::string plan = fmt::format(
        "model.formula = 'y ~ {}'\nparameters.ec50.per = 'g'\ninference.at.g = 'A'\n", curve);
    const Estimate top = fit_one(plan, responses())["top"];
    const Fit fit = fit_one(
        plan + fmt::format("inference.derived = {{ near = 'inverse({})', over = 'inverse(150)' }}",
                           std::midpoint(top.lower, top.estimate)),
        responses());
    CAPTURE(fit.message);
    CHECK(fit["near"].lower < fit["near"].estimate);
    CHECK(fit["near"].upper == infinity);
    CHECK(std::isnan(fit["over"].estimate));
    CHECK(says(fit.message, "no finite value of over: the curve never reaches 150"));
  }
}

TEST_CASE("a second root counts only within the data") {
  const Column x = generate(11, [](std::size_t row) { return static_cast<double>(row); });
  const auto fit_peak_at = [&](double peak) {
    const Column y = generate(11, [&](auto row) {
      return 100 - std::pow(x[row] - peak, 2) + 0.1 * std::sin(7 * x[row]);
    });
    return fit_one("model.formula = 'y ~ a + b*x + c*x^2'\ninference.derived.x0 = 'inverse(84)'",
                   Table().add("x", x).add("y", y));
  };
  CHECK(fit_peak_at(11)["x0"].estimate == near(7, 1e-2));
  const Fit twice = fit_peak_at(5);
  CHECK(std::isnan(twice["x0"].estimate));
  CHECK(says(twice.message, "reaches 84 twice"));
}

TEST_CASE("inverse() says what it lacks") {
  const std::string inverse = "inference.derived.x0 = 'inverse(50)'\n";
  CHECK(says(mistake_in("model.distribution = 'weibull'\ndata.response = 't'\n" + inverse, lives()),
             "needs a curve"));
  const std::string plane = "model.formula = 't ~ a + b*v + c*failed'\n" + inverse;
  CHECK(says(mistake_in(plane, lives()), "Give all but one"));
  const Fit fit = fit_one(plane + "inference.at.failed = [0, 1]", lives());
  CHECK(fit["x0[1]"].estimate ==
        near((50 - fit["a"].estimate - fit["c"].estimate) / fit["b"].estimate));
  CHECK(says(
      mistake_in("model.distribution = 'binomial'\nmodel.formula = 'failed ~ logistic(a + b*v)'\n" +
                     inverse,
                 lives()),
      "an LD50 is inverse(0.5)"));
}

}  // namespace
}  // namespace nestim::test
