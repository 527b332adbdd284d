#include "weibull_reference.hpp"

namespace nestim::test {

TEST_CASE(
    "the default search agrees with a dense profile on whether and where there is a maximum") {
  int with_maximum = 0;
  int without = 0;
  std::uint64_t seed = 0;
  for (const std::size_t n : {6, 12, 30}) {
    for (const double shape : {0.6, 1.0, 1.3, 2.0, 4.0}) {
      for (int replication = 0; replication < 12; ++replication) {
        const Column x = weibull_sample(n, shape, ++seed);
        CAPTURE(seed);
        const Fit fit = fit_one(shifted_weibull, table_of(x));
        const auto expected = weibull_by_dense_profile(x);
        ++(expected ? with_maximum : without);
        CHECK(fit.status == (expected ? Status::converged : Status::unbounded));
        if (!expected) continue;
        CHECK(fit.loglik == near(expected->loglik, 1e-9));
        CHECK(fit["shape"].estimate == near(expected->shape, 1e-3));
      }
    }
  }
  CHECK(with_maximum > 40);
  CHECK(without > 40);
}

TEST_CASE("standard errors are those of the Hessian by differences") {
  const Column x = weibull_sample(200, 2.5, 7);
  const Fit fit = fit_one(shifted_weibull, table_of(x));
  REQUIRE(fit.covariance.size() == 9);
  const auto loglik = [&](std::size_t i, double di, std::size_t j, double dj) {
    Column at = generate(3, [&](auto k) { return fit.parameters[k].estimate; });
    at[i] += di;
    at[j] += dj;
    return weibull_loglik(x, at[0], at[1], at[2]);
  };
  // The covariance times minus the Hessian is the identity.
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t j = 0; j < 3; ++j) {
      double product = 0;
      for (std::size_t i = 0; i < 3; ++i) {
        const double a = 1e-3 * fit.parameters[i].std_error;
        const double b = 1e-3 * fit.parameters[j].std_error;
        const double bend =
            loglik(i, a, j, b) - loglik(i, a, j, -b) - loglik(i, -a, j, b) + loglik(i, -a, j, -b);
        product -= fit.covariance[row * 3 + i] * bend / (4 * a * b);
      }
      product *= fit.parameters[j].std_error / fit.parameters[row].std_error;
      CHECK(std::abs(product - (row == j ? 1 : 0)) < 1e-3);
    }
  }
  CHECK(fit.aic == near(6 - 2 * fit.loglik));
  CHECK(fit.bic == near(3 * std::log(200) - 2 * fit.loglik));
}

TEST_CASE("without a maximum, the boundary estimate fits the values above the least") {
  Column x = weibull_sample_where(false, 20, 0.8);
  const Fit fit = fit_one(shifted_weibull, table_of(x));
  const double least = std::ranges::min(x);
  std::erase(x, least);
  const WeibullFit expected = weibull_given_shift(x, least);
  CHECK(fit.status == Status::unbounded);
  CHECK(fit["shift"].estimate == least);
  CHECK(fit["scale"].estimate == near(expected.scale, 1e-5));
  CHECK(fit["shape"].estimate == near(expected.shape, 1e-5));
  CHECK(fit.units.total() == 20);
  CHECK(std::isnan(fit["shape"].std_error));
  CHECK(std::isnan(fit.loglik));
  CHECK(std::isnan(fit.aic));
  CHECK(says(fit.message, "pml"));
}

TEST_CASE("ties at the least value point to resolution") {
  Column x = weibull_sample(120, 1.05, 3);
  for (double& value : x) value = 50 * std::floor(value / 50);
  const Fit fit = fit_one(shifted_weibull, table_of(x));
  CHECK(fit.status == Status::unbounded);
  CHECK(says(fit.message, "resolution"));
}

TEST_CASE("data more left-skewed than any Weibull have no estimates, and point to the limit") {
  const Fit fit = fit_one(shifted_weibull, table_of(weibull_sample(80, 0.9, 5, 300, -100)));
  CHECK(fit.status == Status::unbounded);
  CHECK(std::isnan(fit["shape"].estimate));
  CHECK(says(fit.message, "gumbel-min"));
}

TEST_CASE("a fixed shift leaves two parameters") {
  const Column x = weibull_sample(50, 2, 11);
  const Fit fit =
      fit_one(std::string(shifted_weibull) + "parameters.shift.fixed = 290", table_of(x));
  const WeibullFit expected = weibull_given_shift(x, 290);
  CHECK(fit["shift"].estimate == 290);
  CHECK(fit["shift"].fixed);
  CHECK(fit["shape"].estimate == near(expected.shape));
  CHECK(fit.aic == near(4 - 2 * expected.loglik));
}

TEST_CASE("the normal's estimates and standard errors are the textbook's") {
  RandomStream random(2);
  const Column x = generate(40, [&](auto) { return 10 + 3 * standard_normal(random); });
  double mean = 0;
  double variance = 0;
  for (const double value : x) mean += value / 40;
  for (const double value : x) variance += (value - mean) * (value - mean) / 40;
  const Fit fit = fit_one("model.distribution = 'normal'", table_of(x));
  CHECK(fit["mean"].estimate == near(mean, 1e-12));
  CHECK(fit["sd"].estimate == near(std::sqrt(variance), 1e-12));
  CHECK(fit["mean"].std_error == near(std::sqrt(variance / 40)));
  CHECK(fit["sd"].std_error == near(std::sqrt(variance / 80)));
}

}  // namespace nestim::test
