// Normal regressions that are no plain least squares.
#include "families.hpp"
#include "slow_search.hpp"

namespace nestim::test {
namespace {

struct NoisyLine {
  Column z = waves(50);
  Column sigma = generate(50, [](auto row) { return 0.5 + static_cast<double>(row % 3) / 2; });
  Column y = generate(50, [this, random = RandomStream(6)](auto row) mutable {
    return 10 + 3 * z[row] + sigma[row] * standard_normal(random);
  });
};

double log_bell(double value, double mean, double sd) {
  return -std::pow((value - mean) / sd, 2) / 2 - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

}  // namespace

TEST_CASE("a regression may have both known sigmas and censored values") {
  const NoisyLine line;
  const Column y = generate(50, [&](auto row) { return std::min(line.y[row], 12.0); });
  const Column event = generate(50, [&](auto row) { return y[row] < 12 ? 1.0 : 0.0; });
  const auto loglik = [&](const Column& p) {
    double sum = 0;
    for (std::size_t row = 0; row < y.size(); ++row) {
      const double mean = p[0] + p[1] * line.z[row];
      sum += event[row] == 1
                 ? log_bell(y[row], mean, line.sigma[row])
                 : std::log(std::erfc((12 - mean) / line.sigma[row] / std::numbers::sqrt2) / 2);
    }
    return sum;
  };
  const Fit fit = fit_one(
      "model.formula = 'y ~ a + b*z'\ndata.sigma = 's'\n"
      "data.event = { column = 'event', observed = 1 }",
      Table().add("y", y).add("z", line.z).add("s", line.sigma).add("event", event));
  REQUIRE(fit.status == Status::converged);
  CHECK(fit.units.right_censored > 5);
  CHECK(fit.parameters.size() == 2);
  check_maximum(fit, {"a", "b"}, loglik, {10, 3});
  check_profile_ends(fit["b"], 1, loglik, {10, 3});
}

TEST_CASE("under map, a regression's quantile has the posterior's mode and profile") {
  constexpr double normal_score = 1.2815515655446004;  // of 0.9
  const NoisyLine line;
  // In the quantile at z = 0.5, the slope and the sd.
  const auto posterior = [&](const Column& p) {
    const double intercept = p[0] - 0.5 * p[1] - normal_score * p[2];
    double sum = log_bell(p[1], 2, 0.3);
    for (std::size_t row = 0; row < line.y.size(); ++row)
      sum += log_bell(line.y[row], intercept + p[1] * line.z[row], p[2]);
    return sum;
  };
  const Fit fit = fit_one(
      "model.formula = 'y ~ a + b*z'\nstrategy.estimator = 'map'\n"
      "parameters.b.prior = { distribution = 'normal', mean = 2, sd = 0.3 }\n"
      "inference.derived = { q = 'quantile(0.9)' }\ninference.at = { z = 0.5 }",
      Table().add("y", line.y).add("z", line.z));
  REQUIRE(fit.status == Status::converged);
  const Column mode = slow_maximum(posterior, {13, 3, 1});
  CHECK(fit["q"].estimate == near(mode[0], 1e-6));
  CHECK(fit["b"].estimate == near(mode[1], 1e-6));
  CHECK(fit["sd"].estimate == near(mode[2], 1e-6));
  // With an estimated sd the cutoff is Student's.
  constexpr double t_of_48 = 2.0106348;
  check_profile_ends(fit["q"], 0, posterior, mode, 25 * std::log1p(t_of_48 * t_of_48 / 48));
}

}  // namespace nestim::test
