// Rows that say nothing, and priors that say what the rows do not.
#include "slow_search.hpp"

namespace nestim::test {
namespace {

constexpr auto by_map = "strategy.estimator = 'map'\n";

std::string prior_on(const std::string& name, const std::string& density) {
  return "parameters." + name + ".prior = { distribution = " + density + " }\n";
}

// But for a constant.
double log_lognormal(double x, double meanlog, double sdlog) {
  return -std::log(x) - std::pow((std::log(x) - meanlog) / sdlog, 2) / 2;
}

}  // namespace

TEST_CASE("priors stand in for rows") {
  // With unit priors and errors, the posterior mean of (a, b) is (1, x) y / (2 + x^2).
  const std::string unit = "'normal', mean = 0, sd = 1";
  const std::string line = by_map + prior_on("a", unit) + "model.formula = 'y ~ a + b*x'\n";
  const Table row = table_of({2}).add("y", Column{3}).add("s", Column{1});
  const Fit fit = fit_one(line + prior_on("b", unit) + "data.sigma = 's'", row);
  REQUIRE(fit.status == Status::converged);
  CHECK(fit["a"].estimate == near(0.5));
  CHECK(fit["b"].estimate == near(1));
  CHECK(fit["b"].std_error == near(std::sqrt(1.0 / 3)));
  // An sd without a prior would shrink to nothing.
  CHECK(fit_one(line + prior_on("b", unit), row).status == Status::refused);
}

TEST_CASE("priors stand in for nothing under a criterion that does not count them") {
  const Fits fits = fit_all(
      "model.distribution = 'weibull'\n"
      "parameters.shape.prior = { distribution = 'lognormal', meanlog = 1, sdlog = 0.3 }\n"
      "strategy = [{ name = 'a', estimator = 'map' }, { name = 'b', estimator = 'ml' }]",
      table_of({3}));
  CHECK(fits.fits.at(0).status == Status::converged);
  CHECK(fits.fits.at(1).status == Status::refused);
}

TEST_CASE("priors stand in for events, and for spread") {
  const std::string priors = prior_on("scale", "'lognormal', meanlog = 2, sdlog = 0.5") +
                             prior_on("shape", "'lognormal', meanlog = 0.7, sdlog = 0.3") +
                             "model.distribution = 'weibull'\n"
                             "data = { response = 'x', event = { column = 'e', observed = 1 } }\n";
  for (const double event : {0, 1}) {
    const Table table = table_of({5, 5, 5}).add("e", Column(3, event));
    const Fit fit = fit_one(priors + by_map, table);
    REQUIRE(fit.status == Status::converged);
    const auto posterior = [=](const Column& p) {
      const double hazard = std::pow(5 / p[0], p[1]);
      return 3 * (event * std::log(p[1] * hazard) - hazard) + log_lognormal(p[0], 2, 0.5) +
             log_lognormal(p[1], 0.7, 0.3);
    };
    const Column best = slow_maximum(posterior, {7, 2});
    CHECK(fit["scale"].estimate == near(best[0], 1e-5));
    CHECK(fit["shape"].estimate == near(best[1], 1e-5));
    CHECK(fit_one(priors, table).status == Status::refused);
  }
}

TEST_CASE("a level or a group whose counts are all zero is left out") {
  const Table table = table_of({1, 3, 9, 4, 7, 5})
                          .add("n", Column{2, 2, 0, 1, 0, 0})
                          .add("lot", Factor{{"a", "b", "c"}, {0, 0, 1, 2, 2, 1}})
                          .add("site", Factor{{"p", "q"}, {0, 1, 0, 0, 1, 1}});
  const std::string plan =
      "model.distribution = 'exponential'\ndata.response = 'x'\ndata.count = 'n'\n";
  const Fits levels = fit_all(plan + "parameters.scale.per = 'lot'", table);
  REQUIRE(levels.fits[0].parameters.size() == 2);
  CHECK(levels.fits[0]["scale[a]"].estimate == near(2));
  CHECK(levels.fits[0]["scale[c]"].estimate == near(4));
  CHECK(says(levels.notes.at(0), "lot 'b'"));

  const Fits groups = fit_all(plan + "data.by = 'lot'", table);
  REQUIRE(groups.fits.size() == 2);
  CHECK(groups.fits[1]["scale"].estimate == near(4));

  const Fits both = fit_all(plan + "data.by = 'site'\nparameters.scale.per = 'lot'", table);
  REQUIRE(both.fits[1].parameters.size() == 1);
  CHECK(both.fits[1]["scale[a]"].estimate == near(3));
}

}  // namespace nestim::test
