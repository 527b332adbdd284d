// Links, and formulas that name another of the family's parameters.
#include <fmt/format.h>

#include "trial.hpp"

namespace nestim::test {
namespace {

const std::string saturation = "model.formula = 'y ~ V[cell]*x/(K + x)'\n";

TEST_CASE("a log link is one regression for families with a scale and with a log-scale") {
  const Fits fits = fit_all(
      deaths("a[cell] + t[trt] + k*x", "['weibull', 'lognormal']") + "parameters.t.reference = 1",
      trial());
  CHECK(fits.fits[0]["k"].estimate == near(0.2246480118, 1e-5));
  CHECK(fits.fits[1]["k"].estimate == near(0.2602950817, 1e-5));
  CHECK(fits.fits[1].loglik == near(-341.0991972035));
}

TEST_CASE("a link takes the same steps as its inverse typed out") {
  const Fit linked = fit_one(deaths("a + b*x"), trial());
  const Fit typed = fit_one(R"toml(
    data.event = "outcome == 'died'"
    model = { distribution = 'weibull', formula = 'time ~ exp(a + b*x)' })toml",
                            trial());
  CHECK(linked.loglik == typed.loglik);
  CHECK(linked.evaluations == typed.evaluations);
}

TEST_CASE("logit and probit agree with glm") {
  const std::string plan = "[model]\ndistribution = 'binomial'\nformula = 'hit ~ a + b*x'\nlink = ";
  CHECK(fit_one(plan + "'logit'", trial())["b"].estimate == near(0.7246184775, 1e-5));
  CHECK(fit_one(plan + "'probit'", trial())["b"].estimate == near(0.4442818499, 1e-5));
}

TEST_CASE("a formula that would mean two things needs a link") {
  const std::string plan = "model.formula = 'time ~ a + b*x'\nmodel.distribution = ";
  check_refused(plan + "['weibull', 'lognormal']",
                {"scale of weibull", "meanlog of lognormal", R"(link = "log")", R"("identity")"});
  check_refused(plan + "['gompertz', 'gamma']", {"rate of gompertz", "link"});
  CHECK(fit_all(plan + "['weibull', 'gamma']", trial()).fits.size() == 2);
  CHECK(fit_all(plan + "['generalized-gamma', 'lognormal']", trial()).fits.size() == 2);
  CHECK(
      fit_all(plan + "['weibull', 'lognormal']\nmodel.link = 'identity'", trial()).fits[0].loglik ==
      near(fit_one(plan + "'weibull'", trial()).loglik));
}

TEST_CASE("a link must suit the model") {
  check_refused(saturation + "model.link = 'logit'", {"serves a probability", "mean of normal"});
  check_refused(saturation + "model.link = 'lg'", {"'log'?"});
  check_refused("model = { distribution = 'weibull', link = 'log' }", {"there is none"});
}

TEST_CASE("an sd that is a power of the mean needs no starts, in any units") {
  const std::string spread = "parameters.sd.formula = 's*mean^p'\n";
  const Fit fit =
      fit_one(saturation + spread +
                  "inference = { derived.m = 'sd/mean^p', at = { x = 1, cell = 'large' } }",
              trial());
  CHECK(fit.status == Status::converged);
  CHECK(fit.loglik == near(-288.02029995));
  CHECK(fit["p"].estimate == near(0.9991187906, 1e-5));
  CHECK(fit["m"].estimate == near(std::exp(-1.748639441), 1e-4));
  for (const std::string unit : {"1e-6", "1e6"}) {
    const Fit scaled =
        fit_one(fmt::format("{}model.formula = 'z ~ V[cell]*x/(K + x)'\ndata.compute.z = 'y*{}'",
                            spread, unit),
                trial());
    CHECK(scaled.status == Status::converged);
    CHECK(scaled["p"].estimate == near(fit["p"].estimate, 1e-5));
  }
}

TEST_CASE("the mean that a formula names is the one after the link") {
  const Fit named = fit_one(
      "model = { formula = 'y ~ a + b*log(x)', link = 'log' }\nparameters.sd.formula = 'cv*mean'",
      trial());
  const Fit typed = fit_one(
      "model.formula = 'y ~ exp(a + b*log(x))'\nparameters.sd.formula = 'cv*exp(a + b*log(x))'",
      trial());
  CHECK(named.status == Status::converged);
  CHECK(named.loglik == near(typed.loglik));
}

TEST_CASE("a formula's own parameter may be called mean, and cycles are refused") {
  CHECK(fit_one("model.formula = 'y ~ mean + b*x'\nparameters.sd.formula = 's*mean*x'", trial())
            .parameters.size() == 3);
  check_refused("model.formula = 'y ~ a*x + sd'\nparameters.sd.formula = 's*mean'",
                {"depend on each other"});
  check_refused(
      "data.response = 'y'\nmodel.distribution = 'normal'\n"
      "parameters = { mean.formula = 'a*sd', sd.formula = 'b*mean' }",
      {"itself"});
}

}  // namespace
}  // namespace nestim::test
