// Intervals whose law is not the usual one: Student's, and that of a sharp edge.
#include <algorithm>

#include <fmt/format.h>

#include "samples.hpp"

namespace nestim::test {
namespace {

TEST_CASE("a normal mean for each level is a regression, with Student's intervals") {
  const Line line;
  const Table table = Table().add("y", line.y).add("g", generate(12, [](std::size_t row) {
                                                     return static_cast<double>(row % 2);
                                                   }));
  std::array<double, 2> means{};
  double rss = 0;
  for (std::size_t row = 0; row < 12; ++row) means.at(row % 2) += line.y[row] / 6;
  for (std::size_t row = 0; row < 12; ++row) rss += std::pow(line.y[row] - means.at(row % 2), 2);
  const double error = std::sqrt(rss / 10 / 6);

  for (const char* kind : {"profile", "wald"}) {
    const Fit fit = fit_one(
        plan_for("normal") +
            fmt::format(
                "data.response = 'y'\nparameters.mean.per = 'g'\ninference.intervals = '{}'", kind),
        table);
    CHECK(fit.rss == near(rss));
    CHECK(fit["mean[1]"].std_error == near(error, 1e-5));
    CHECK(fit["mean[1]"].upper == near(means[1] + t_975 * error, 1e-5));
    // From tables: chi-square's upper 2.5% point with 10 degrees of freedom.
    CHECK(fit["sd"].lower == near(std::sqrt(rss / 20.483177), 1e-6));
  }
}

TEST_CASE("the interval of a regression's sd holds its estimate") {
  const Fit fit = fit_one("model.formula = 'y ~ a + b*x + c*x^2 + d*x^3 + e*x^4'",
                          Table().add("x", {1, 2, 3, 4, 5, 6}).add("y", {1, 3, 2, 5, 4, 7}));
  CHECK(fit["sd"].lower == fit["sd"].estimate);
  CHECK(fit["sd"].upper > fit.residual_sd);
}

TEST_CASE("quantiles of a shifted exponential are covered by every kind of interval") {
  constexpr int samples = 300;
  for (const char* kind : {"profile", "wald", "bootstrap"}) {
    for (const double p : {0.001, 0.1}) {
      const std::string plan =
          plan_for("shifted-exponential") +
          fmt::format(
              "inference = {{ intervals = '{}', resamples = 199, derived.q = 'quantile({})' }}",
              kind, p);
      const double truth = 300 - 100 * std::log1p(-p);
      int covered = 0;
      for (int seed = 0; seed < samples; ++seed) {
        const Estimate q = fit_one(plan, table_of(weibull_sample(30, 1, seed)))["q"];
        covered += q.lower < truth && truth < q.upper ? 1 : 0;
      }
      INFO(plan);
      // Three standard errors of such a count.
      CHECK(std::abs(covered - 0.95 * samples) < 3 * std::sqrt(0.95 * 0.05 * samples));
    }
  }
}

TEST_CASE("a location beside a vanishing scale has a profile interval, and no standard error") {
  const Column x = weibull_sample(20, 0.9, 4);
  const Fit fit = fit_one(plan_for("exgaussian") + "inference.intervals = 'wald'", table_of(x));
  REQUIRE(fit.status == Status::at_bound);
  CHECK(fit["mu"].estimate == near(std::ranges::min(x), 1e-9));
  CHECK(std::isnan(fit["mu"].std_error));
  CHECK(fit["tau"].std_error == near(fit["tau"].estimate / std::sqrt(20), 1e-3));
  CHECK(fit["mu"].lower < fit["mu"].estimate - fit["tau"].estimate / 20);
}

}  // namespace
}  // namespace nestim::test
