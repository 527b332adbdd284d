// The reference values are those of R's lm and survival::survreg.
#include <fstream>

#include "rivals/lives.hpp"

namespace nestim {
namespace {

auto nearly(double value) { return doctest::Approx(value).epsilon(1e-8); }

const std::string plain_and_logs =
    model_of("plain", "t ~ a + b*x") + model_of("logs", "log(t) ~ a + b*x");

TEST_CASE_FIXTURE(Lives, "models share the rows that all can use, and may have own settings") {
  const std::string weibull = "distribution = 'weibull'\n";
  const std::string plan =
      censored_lives + model_of("common", "time ~ exp(a + b*x)", weibull) +
      model_of("meals", "time ~ exp(a + b*x + c*meal)", weibull) +
      model_of("shapes", "time ~ exp(a + b*x)", weibull + "parameters.shape.per = 'lot'\n");
  const json fits = fitted(plan);
  REQUIRE(fits.size() == 3);
  CHECK(fits[0]["loglik"].get<double>() == nearly(-138.232483704));
  CHECK(fits[1]["loglik"].get<double>() == nearly(-138.198678157));
  CHECK(fits[2]["loglik"].get<double>() == nearly(-137.934147670));
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(fits[i]["n"] == 54);
    CHECK(fits[i]["dropped"] == 6);
    CHECK(fits[i]["rank"] == i + 1);
  }
  CHECK(fits[2]["model"] == "shapes");
  CHECK(fitted(plan, "--data - <lives.csv") == fits);
  CHECK(fitted(plan, "--by x --threads 1") == fitted(plan, "--by x --threads 3"));
}

TEST_CASE_FIXTURE(Lives, "a Jacobian counts each exact unit, and no censored one") {
  const json fits = fitted(censored_lives + "count = 'w'\n" + model_of("plain", "time ~ a + b*x") +
                           model_of("logs", "log(time) ~ a + b*x") +
                           model_of("falling", "-1000*log(time) ~ a + b*x"));
  CHECK(fits[0]["delta_aic"].get<double>() == nearly(2.68771681824));
  CHECK(fits[1]["loglik"].get<double>() == nearly(-91.78920306410));
  CHECK(fits[1]["aic"].get<double>() == nearly(6 + 2 * 91.78920306410));
  CHECK(fits[1]["log_jacobian"].get<double>() == nearly(-253.82824043081 + 91.78920306410));
  CHECK(fits[1]["delta_aic"].get<double>() < 1e-7);
  CHECK(fits[2]["delta_aic"].get<double>() < 1e-7);
}

TEST_CASE_FIXTURE(Lives, "a normal of logarithms ties with the lognormal, however it is recorded") {
  const std::string models = model_of("logs", "log(t) ~ a + b*x") +
                             model_of("family", "t ~ a + b*x", "distribution = 'lognormal'\n");
  for (const std::string data :
       {"", "resolution = 0.5\n", "truncate.lower = 0.5\n", "interval = ['time', 't']\n"}) {
    CAPTURE(data);
    for (const json& fit : fitted(data + models)) CHECK(fit["delta_aic"].get<double>() < 1e-7);
  }
}

TEST_CASE_FIXTURE(Lives, "other columns on the left side are taken as given") {
  const json fits = fitted(model_of("plain", "t ~ a + b*x") + model_of("ratio", "1/x*t ~ a + b*x"));
  CHECK(fits[1]["delta_aic"].get<double>() == nearly(54.4631097637));
}

TEST_CASE_FIXTURE(Lives, "counts have no Jacobian") {
  const std::string poisson = "distribution = 'poisson'\n";
  const json fits = fitted(model_of("plain", "w ~ exp(a + b*x)", poisson) +
                           model_of("twice", "2*w ~ exp(a + b*x)", poisson));
  CHECK(fits[1]["delta_aic"].get<double>() ==
        nearly(fits[1]["aic"].get<double>() - fits[0]["aic"].get<double>()));
}

TEST_CASE_FIXTURE(Lives, "a transformation that folds the response is not ranked") {
  const std::string folded = model_of("folded", "abs(t - 9) ~ a + b*x");
  const json fits = fitted(plain_and_logs + folded);
  CHECK(fits[2]["status"] == "converged");
  CHECK(fits[2]["rank"].is_null());
  check_says(fits[2]["message"], "no smooth, one-to-one function of t");
  CHECK(fitted(folded + model_of("other", "abs(t - 9) ~ a*x"))[0]["rank"] == 1);
}

TEST_CASE_FIXTURE(Lives, "totals add up the groups") {
  const json totals = json::parse(run(plain_and_logs, "--by lot --format json").out)["totals"];
  REQUIRE(totals.size() == 2);
  CHECK(totals[0]["model"] == "logs");
  CHECK(totals[0]["aic"].get<double>() == nearly(120.163128679));
  CHECK(totals[0]["best"] == 2);
  CHECK(totals[1]["groups"] == 3);
  CHECK(totals[1]["delta_aic"].get<double>() == nearly(390.403893012 - 387.037860640));
}

TEST_CASE_FIXTURE(Lives, "totals leave out a group in which a model fails") {
  std::ofstream(*this / "lives.csv", std::ios::app) << "1,c,-1,1,1,1,1\n";
  const std::string plan = plain_and_logs + model_of("never", "log(-t) ~ a + b*x");
  const json totals = json::parse(run(plan, "--by lot --format json").out)["totals"];
  CHECK(totals[1]["model"] == "plain");
  CHECK(totals[1]["groups"] == 2);
  CHECK(totals[1]["best"] == 2);
  CHECK(totals[1]["aic"].get<double>() == nearly(130.1481516511 + 125.4111940929));
  CHECK(totals[2]["aic"].is_null());
  check_says(run(plan, "--by lot").out, "the 2 of 3 groups in which every ranked model");
}

TEST_CASE_FIXTURE(Lives, "only models of one response are ranked together") {
  const std::string plan = plain_and_logs + model_of("density", "w ~ a + b*x") +
                           model_of("counts", "w ~ exp(a + b*x)", "distribution = 'poisson'\n");
  const json fits = fitted("response = 't'\n" + plan);
  CHECK(fits[0]["rank"].get<int>() + fits[1]["rank"].get<int>() == 3);
  CHECK(fits[2]["rank"].is_null());
  CHECK(fits[3]["delta_aic"].is_null());
  check_says(run(plan).out, "Models of different responses are not ranked together");
}

TEST_CASE_FIXTURE(Lives, "a diffusion model reads the choice, beside models of the time alone") {
  const json fits = fitted(
      "response = 'rt'\nby = 'stimulus'\nchoice = { column = 'response', upper = 'word' }\n"
      "[[model]]\nname = 'time'\ndistribution = ['exgaussian', 'lognormal']\n"
      "[[model]]\nname = 'diffusion'\ndistribution = 'wiener'\n",
      "--data '" NESTIM_EXAMPLES "/response-times/choices.csv'");
  REQUIRE(fits.size() == 6);
  CHECK(fits[3]["model"] == "time (exgaussian)");
  CHECK(fits[3]["rank"] == 1);
  CHECK(fits[4]["rank"] == 2);
  CHECK(fits[5]["status"] == "converged");
  CHECK(fits[5]["rank"].is_null());
}

TEST_CASE_FIXTURE(Lives, "each strategy has a ranking of its own") {
  const json fits = fitted(plain_and_logs + "[[strategy]]\nname = 'a'\n[[strategy]]\nname = 'b'\n");
  REQUIRE(fits.size() == 4);
  CHECK(fits[0]["rank"] == fits[1]["rank"]);
  CHECK(fits[0]["rank"].get<int>() + fits[2]["rank"].get<int>() == 3);
}

}  // namespace
}  // namespace nestim
