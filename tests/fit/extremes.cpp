// Ends that are functions of the parameters: the extreme-value and Pareto distributions.
#include <algorithm>
#include <numeric>

#include "families.hpp"
#include "slow_search.hpp"

namespace nestim::test {
namespace {

Column gev_sample(std::size_t count, double shape, double location = 100) {
  RandomStream random(3);
  return generate(count, [&](auto) {
    return location + 5 * (std::pow(-std::log(random.uniform()), -shape) - 1) / shape;
  });
}

Column gpd_sample(std::size_t count, double shape, double shift = 0) {
  RandomStream random(4);
  return generate(
      count, [&](auto) { return shift + 5 * (std::pow(random.uniform(), -shape) - 1) / shape; });
}

double gev_term(double x, double location, double scale, double shape) {
  const double y = std::log1p(shape * (x - location) / scale) / shape;
  return -(1 + shape) * y - std::exp(-y) - std::log(scale);
}

// Both keep away from the pole at shapes below -1.
LogLikelihood gev_loglik(const Column& x) {
  return [=](const Column& p) {
    double sum = p[2] < -1 ? -infinity : 0;
    for (const double value : x) sum += gev_term(value, p[0], p[1], p[2]);
    return sum;
  };
}

LogLikelihood gpd_loglik(const Column& x, double shift = 0) {
  return [=](const Column& p) {
    double sum = p[1] < -1 ? -infinity : 0;
    for (const double value : x)
      sum -= (1 + 1 / p[1]) * std::log1p(p[1] * (value - shift) / p[0]) + std::log(p[0]);
    return sum;
  };
}

const std::vector<std::string> gev_names{"location", "scale", "shape"};
const std::vector<std::string> gpd_names{"scale", "shape"};

}  // namespace

TEST_CASE("the extreme-value distribution has its maximum and intervals, with either end") {
  for (const double shape : {-0.4, -0.01, 0.3, 1.0}) {
    CAPTURE(shape);
    const Column x = gev_sample(80, shape);
    const Fit fit = fit_family("gev", table_of(x));
    REQUIRE(fit.status == Status::converged);
    CHECK(fit.message == "");
    check_maximum(fit, gev_names, gev_loglik(x), {100, 5, shape});
    for (std::size_t i = 0; i < 3; ++i)
      check_profile_ends(fit.parameters[i], i, gev_loglik(x), {100, 5, shape});
  }
}

TEST_CASE("so has the Pareto distribution, whose shift is the least value") {
  for (const double shape : {-0.4, 0.3, 1.0}) {
    CAPTURE(shape);
    const Column x = gpd_sample(80, shape);
    const Fit fit = fit_family("gpd", table_of(x));
    REQUIRE(fit.status == Status::converged);
    check_maximum(fit, gpd_names, gpd_loglik(x), {5, shape});
    for (std::size_t i = 0; i < 2; ++i)
      check_profile_ends(fit.parameters[i], i, gpd_loglik(x), {5, shape});

    const Column y = gpd_sample(80, shape, 100);
    const double least = std::ranges::min(y);
    const Fit shifted = fit_family("shifted-gpd", table_of(y));
    CHECK(shifted.status == Status::at_bound);
    CHECK(shifted.message == "shift is at its limit, the least value.");
    CHECK(shifted["shift"].estimate == least);
    CHECK(shifted["shift"].lower < least);
    check_maximum(shifted, gpd_names, gpd_loglik(y, least), {5, shape});
    check_profile_ends(shifted["shape"], 1, gpd_loglik(y, least), {5, shape});
  }
}

TEST_CASE("a tail so heavy that the sd says nothing is not taken for a pole") {
  const Column y = gpd_sample(1000, 3.5, 100);
  const Fit gpd = fit_family("shifted-gpd", table_of(y), "inference.intervals = 'none'");
  REQUIRE(gpd.status == Status::at_bound);
  check_maximum(gpd, gpd_names, gpd_loglik(y, std::ranges::min(y)), {5, 3.5});
}

TEST_CASE("a density with a pole at its upper end has no maximum, and the end is not the shift") {
  for (const Fit& fit : {fit_family("gev", table_of(gev_sample(60, -1.6))),
                         fit_family("gpd", table_of(gpd_sample(60, -1.6))),
                         fit_family("shifted-gpd", table_of(gpd_sample(60, -1.6, 100)))}) {
    CAPTURE(fit.model);
    CHECK(fit.status == Status::unbounded);
    CHECK(says(fit.message, "grows without limit as the end of the support nears a value"));
    CHECK(std::isnan(fit["scale"].estimate));
  }
}

TEST_CASE("a bound that removes the pole leaves the end on the greatest value") {
  // With a shape of -1 these are a reversed exponential and a uniform.
  const Column x = gev_sample(60, -1.6);
  const double mean = std::reduce(x.begin(), x.end()) / 60;
  const Fit gev = fit_family("gev", table_of(x), "parameters.shape.lower = -1");
  CHECK(gev.status == Status::at_bound);
  CHECK(gev["location"].estimate == near(mean, 1e-6));
  CHECK(gev["scale"].estimate == near(std::ranges::max(x) - mean, 1e-5));

  const Column y = gpd_sample(60, -0.3);
  const Fit gpd = fit_family("gpd", table_of(y), "parameters.shape.fixed = -1");
  CHECK(gpd.status == Status::at_bound);
  CHECK(gpd["scale"].estimate == near(std::ranges::max(y), 1e-6));
}

TEST_CASE("a fixed shape may leave values outside the support of the plugin's guess") {
  const Column x = gev_sample(80, 0.1);
  for (const double shape : {-0.6, 1.5}) {
    const Fit fit =
        fit_family("gev", table_of(x), "parameters.shape.fixed = " + std::to_string(shape));
    REQUIRE(fit.status == Status::converged);
    const LogLikelihood whole = gev_loglik(x);
    const auto given_shape = [&](const Column& p) { return whole({p[0], p[1], shape}); };
    check_maximum(fit, {"location", "scale"}, given_shape, {100, 40});
  }
}

TEST_CASE("an end that is a function follows an offset, a factor and a covariate") {
  const Column x = gev_sample(80, -0.3);
  const Fit plain = fit_family("gev", table_of(x));
  const Fit far = fit_family("gev", table_of(gev_sample(80, -0.3, 1e9 + 100)));
  CHECK(far["location"].estimate - 1e9 == near(plain["location"].estimate));
  CHECK(far["shape"].lower == near(plain["shape"].lower, 1e-4));

  for (const bool per_level : {true, false}) {
    const Column z =
        per_level ? generate(80, [](auto i) { return static_cast<double>(i % 2); }) : waves(80);
    const Column y = generate(80, [&](auto i) { return x[i] + 200 * z[i]; });
    const Fit fit = fit_family(
        "gev", table_of(y).add("z", z).add("g", alternating(80)),
        per_level ? "parameters.location.per = 'g'" : "parameters.location.formula = 'a + b*z'");
    REQUIRE(fit.status == Status::converged);
    const auto loglik = [&](const Column& p) {
      const Column rest = generate(80, [&](auto i) { return y[i] - p[2] * z[i]; });
      return gev_loglik(rest)({p[3], p[0], p[1]});
    };
    check_maximum(fit, {"scale", "shape"}, loglik, {5, -0.3, 200, 100});
  }
}

}  // namespace nestim::test
