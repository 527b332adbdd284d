// Each other feature is right with random effects, or is refused or left out.
#include <nestim/report/pictures/pages.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/study/refitter.hpp>

#include "data.hpp"

namespace nestim::test {
namespace {

TEST_CASE("derived quantities, tests and constraints can name sds and correlations") {
  const Fit fit = fit_one(random_lines + R"toml(
      inference.derived.share = 'sd(a | g)^2/(sd(a|g)^2 + sd^2)'
      inference.tests.apart = 'cor(a, b|g) = 0')toml",
                          eight_groups());
  CHECK(fit["share"].estimate == near(1 / (1 + std::pow(0.857940 / 3.896177, 2)), 1e-5));
  CHECK(fit.tests.at(0).kind == TestKind::likelihood_ratio);
  CHECK(fit.tests[0].statistic == near(3.031873, 1e-4));
  const Fit tied =
      fit_one(random_lines + "model.constraints = 'sd(a|g) = 2*sd(b|g)'", eight_groups());
  CHECK(tied.status == Status::converged);
  CHECK(tied["sd(a|g)"].estimate == near(2 * tied["sd(b|g)"].estimate, 1e-6));
  CHECK(tied.effects.at(0).effects[0].std_error > 0);
}

TEST_CASE("a test that an sd is 0 is on an edge, and so has a bootstrap p-value") {
  const Fit fit = fit_one(random_intercept + R"toml(
      parameters.b.random = 'g'
      inference.resamples = 19
      inference.tests.parallel = 'sd(b|g) = 0')toml",
                          eight_groups());
  CHECK(fit.tests.at(0).kind == TestKind::bootstrap);
  CHECK(fit.tests[0].statistic == near(6.498308, 1e-4));
  CHECK(fit.tests[0].p <= 0.1);
}

TEST_CASE("a test of levels is no F test, and is the ratio of two marginal likelihoods") {
  const Fit apart =
      fit_one(random_intercept + "parameters.a.per = 'half'\ninference.tests.same = 'equal(a)'",
              eight_groups());
  CHECK(apart.tests.at(0).kind == TestKind::likelihood_ratio);
  CHECK(apart.tests[0].df == 1);
  const double common = fit_one(random_intercept, eight_groups()).loglik;
  CHECK(apart.tests[0].statistic == near(2 * (apart.loglik - common), 1e-3));
}

TEST_CASE("figures that take rows to be independent are left out") {
  const Fit fit = fit_one(R"toml(
      data = { response = 'y', sigma = 'one', compute.one = '1 + 0*x' }
      model.formula = 'y ~ a + b*x'
      parameters.a.random = 'g')toml",
                          eight_groups());
  CHECK(fit.status == Status::converged);
  CHECK(fit.tests.empty());
  CHECK(std::isnan(fit.rss));
  CHECK(std::isnan(fit.residual_sd));
  CHECK(std::isnan(fit.ks_distance));
}

TEST_CASE("what does not go with random effects is refused with the reason") {
  const auto refusal = [](const std::string& more) {
    return mistake_in(random_intercept + more, eight_groups());
  };
  for (const std::string estimator : {"mps", "qmp", "pml", "oml", "odr"})
    CHECK(says(refusal("strategy.estimator = '" + estimator + "'"), "random effects"));
  CHECK(says(refusal("inference.orthogonal_error = true"), "a curve for each group"));
  CHECK(says(refusal("parameters.b.formula = 'sd(a|g)'"), "cannot stand in a model's formula"));
  CHECK(says(refusal(R"toml(
      inference.derived.d = '2*a'
      inference.at.g = 'C'
      inference.tests.t = 'd = 0')toml"),
             "a test is of the population"));
}

TEST_CASE("models with and without random effects are ranked together") {
  const Fits fits = fit_all(R"toml(
      [[model]]
      name = 'pooled'
      formula = 'y ~ a + b*x'
      [[model]]
      name = 'mixed'
      formula = 'y ~ a + b*x'
      parameters.a.random = 'g')toml",
                            eight_groups());
  CHECK(fits.fits.at(1).rank == 1);
  CHECK(fits.fits[1].aic == near(8 - 2 * fits.fits[1].loglik));
  CHECK(fits.fits[0].effects.empty());
}

TEST_CASE("with `by`, each fit has the levels of its own rows") {
  const Fits fits = fit_all(random_intercept + R"toml(
      data.by = 'half'
      inference.derived.own = 'a + 0'
      inference.at.g = 'F')toml",
                            eight_groups());
  const Fit& second = fits.fits.at(1);
  CHECK(second.effects.at(0).levels == std::vector<std::string>{"E", "F", "G", "H"});
  CHECK(second["own"].estimate == near(second.effects[0].effects[1].estimate));
  CHECK(std::isnan(fits.fits[0]["own"].estimate));
  CHECK(says(fits.fits[0].message, "No row is of a group that `at` names"));
}

TEST_CASE("a Refitter takes groups by number, and keeps none from the last sample") {
  const Table table = eight_groups();
  const Column groups =
      generate(32, [](auto row) { return std::floor(static_cast<double>(row) / 4); });
  Refitter refitter(plan_of(random_intercept), {"y", "x", "g"});
  const auto first_rows = [&](std::size_t rows) -> const Fit& {
    return refitter.fit({std::span(table.numbers("y")).first(rows),
                         std::span(table.numbers("x")).first(rows), std::span(groups).first(rows)});
  };
  CHECK(first_rows(32).loglik == near(fit_one(random_intercept, eight_groups()).loglik));
  CHECK(first_rows(20).effects.at(0).levels.size() == 5);
  CHECK(first_rows(4).effects.empty());
}

TEST_CASE("a page has a caterpillar plot, and a panel for each group with its own curve") {
  Diagnostics diagnostics;
  const Fits fits = fit(plan_of(random_lines + "figures.show = ['effects', 'curve']"),
                        eight_groups(), {}, {}, &diagnostics);
  const FittedCurve& curve =
      diagnostics.chosen.at(0).regressions.at(0).fits.at(0).curves.at(group_c);
  CHECK(curve.bands.front().fitted == near(7.238711, 1e-4));
  CHECK(curve.population.front() == near(10.181258, 1e-5));
  const std::vector<Figure> figures = page_of(fits, diagnostics).figures();
  REQUIRE(figures.size() == 2);
  CHECK(figures[0].plots.at(0).y.labels.back() == "E");
  CHECK(figures[1].plots.size() == 8);
}

}  // namespace
}  // namespace nestim::test
