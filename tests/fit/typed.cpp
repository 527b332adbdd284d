// Typed densities, against the compiled families that they spell out.
#include "fixtures.hpp"

namespace nestim::test {
namespace {

std::string typed(const std::string& formula) { return "model.log_density = '" + formula + "'\n"; }

const std::string typed_weibull = typed("log(k/s) + (k - 1)*log(x/s) - (x/s)^k");

TEST_CASE("a typed density is fitted as its family is, in any units and without starts") {
  for (const double unit : {1e-8, 1.0, 1e8}) {
    for (const std::size_t rows : {20, 5000}) {
      CAPTURE(unit);
      CAPTURE(rows);
      const Table table = table_of(weibull_sample(rows, 1.7, 2, 0, unit));
      const Fit family = fit_one("model.distribution = 'weibull'", table);
      const Fit fit = fit_one(typed_weibull, table);
      CHECK(fit.status == Status::converged);
      CHECK(fit.message.empty());
      CHECK(fit.loglik == near(family.loglik, 1e-9));
      CHECK(fit["s"].std_error == near(family["scale"].std_error, 1e-4));
      CHECK(fit["k"].lower == near(family["shape"].lower, 1e-4));
    }
  }
}

TEST_CASE("an optimum is kept although the formula rises for ever where it is no density") {
  const Column x = weibull_sample(3000, 1, 6, 0, 1);
  const Column burr =
      generate(x.size(), [&](auto row) { return 40 * std::cbrt(std::expm1(x[row] / 1.5)); });
  const Fit fit =
      fit_one(typed("log(c*k/s) + (c - 1)*log(x/s) - (k + 1)*log(1 + (x/s)^c)"), table_of(burr));
  CHECK(fit.status == Status::converged);
  CHECK(std::abs(fit["c"].estimate - 3) < 3 * fit["c"].std_error);
}

TEST_CASE("what plainly is no density gets a warning") {
  const Table table = table_of(weibull_sample(200, 2, 3, 0, 50));
  const auto warns = [&](const std::string& formula) {
    return says(fit_one(typed(formula), table).message, "no log-density");
  };
  CHECK(warns("-log(s) - (log(x) - m)^2/(2*s^2) - log(2*pi)/2"));  // without its Jacobian
  CHECK(warns("-log(s) - (x - m)^2/(2*s^2)"));
  CHECK(warns("-log(2*s) - x/s"));
  CHECK(warns("-x/s"));
  CHECK_FALSE(warns("-log(s) - x/s"));
  CHECK_FALSE(warns("log(k) + k*log(0.5) - (k + 1)*log(x)"));  // its support starts at 0.5
  const Fit counts =
      fit_one(typed("x*log(m) - m - lgamma(x + 1)"), table_of({0, 0, 1, 0, 2, 0, 1}));
  CHECK(counts["m"].estimate == near(4.0 / 7));
  CHECK(counts.message.empty());
}

TEST_CASE("the bootstrap of a typed density resamples its rows") {
  // The exponential's own standard error would be twice that of the mean of these values.
  const Column x = weibull_sample(200, 2, 5, 0, 10);
  const double error = fit_one("model.distribution = 'normal'", table_of(x))["mean"].std_error;
  const Fit fit =
      fit_one(typed("-log(s) - x/s") + "inference.intervals = 'bootstrap'", table_of(x));
  CHECK(fit["s"].upper - fit["s"].lower == near(2 * 1.96 * error, 0.1));
}

TEST_CASE("what needs a response is refused with the reason") {
  const Table table = table_of({1, 2, 3});
  CHECK(says(mistake_in(typed_weibull + "data.resolution = 1", table), "needs a cdf"));
  CHECK(says(mistake_in(typed_weibull + "inference.derived.m = 'quantile(0.5)'", table),
             "needs a cdf"));
  CHECK(says(mistake_in(typed_weibull + "model.distribution = 'normal'", table), "whole model"));
}

}  // namespace
}  // namespace nestim::test
