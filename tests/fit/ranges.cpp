// Optima that lie many decades from the guess, or are very shallow or very narrow.
#include <algorithm>
#include <numeric>

#include "fixtures.hpp"

namespace nestim::test {
namespace {

const std::string estimates_only = "inference.intervals = 'none'\ndata.response = 'x'\n";

template <class Function>
double mean_of(const Column& x, Function term) {
  return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus(), term) /
         static_cast<double>(x.size());
}

TEST_CASE("a scale is found however many decades it lies from the values") {
  RandomStream random(2);
  const Column x = generate(50, [&](auto) { return 1 / random.uniform(); });
  for (const double shape : {0.08, 0.03}) {
    const Fit fit =
        fit_one(estimates_only + "model.distribution = 'weibull'\ndata.truncate.lower = 1\n" +
                    "parameters.shape.fixed = " + std::to_string(shape),
                table_of(x));
    const double excess = mean_of(x, [=](double value) { return std::pow(value, shape) - 1; });
    REQUIRE(std::pow(excess, 1 / shape) < 1e-13);
    CHECK(fit.status == Status::converged);
    CHECK(fit.parameters[0].estimate == near(std::pow(excess, 1 / shape), 1e-5));
  }
}

TEST_CASE("a Wald's mean is the sample's, however little it matters") {
  RandomStream random(3);
  const Column x = generate(30, [&](auto) { return std::pow(10, 25 * random.uniform() - 12); });
  const Fit fit = fit_one(estimates_only + "model.distribution = 'wald'", table_of(x));
  CHECK(fit.status == Status::converged);
  CHECK(fit.parameters[0].estimate == near(mean_of(x, std::identity())));
}

TEST_CASE("a gamma whose values share eight digits is all but normal") {
  RandomStream random(4);
  const Column noise = generate(40, [&](auto) { return standard_normal(random); });
  const Column x = generate(40, [&](auto row) { return 1e8 + noise[row]; });
  const double mean = mean_of(noise, std::identity());
  const double variance = mean_of(noise, [=](double e) { return (e - mean) * (e - mean); });
  const Fit fit = fit_one(estimates_only + "model.distribution = 'gamma'", table_of(x));
  CHECK(fit.status == Status::converged);
  CHECK(fit.parameters[1].estimate == near(1e16 / variance, 1e-4));
  CHECK(fit.parameters[1].std_error == near(1e16 / variance * std::sqrt(2.0 / 40), 1e-2));
}

// The best truncated normal has the values' mean and variance. With a dip in their middle they vary
// more than any does, so the fit improves all the way to the exponential limit.
TEST_CASE("a truncated fit that has no optimum says so in any order of the rows") {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    Column x =
        generate(60, [&](auto row) { return (row % 3 == 0 ? 10.7 : 10) + 0.3 * random.uniform(); });
    for (int order = 0; order < 2; ++order, std::ranges::sort(x))
      CHECK(fit_one(estimates_only +
                        "model.distribution = 'normal'\ndata.truncate = {lower = 10, upper = 11}",
                    table_of(x))
                .status == Status::unbounded);
  }
}

TEST_CASE("Student's t is fitted where nearly all rows are censored at one value") {
  RandomStream random(5);
  Column x = generate(
      3000, [&](auto) { return 20 + std::tan(std::numbers::pi * (random.uniform() - 0.5)); });
  const Column seen = generate(x.size(), [&](auto row) { return x[row] < 12 ? 1 : 0; });
  for (double& value : x) value = std::min(value, 12.0);
  const Fit fit =
      fit_one(estimates_only +
                  "model.distribution = 'student'\ndata.event = {column = 'seen', observed = 1}",
              table_of(x).add("seen", seen));
  CHECK(fit.status == Status::converged);
  CHECK(fit.parameters[2].estimate == near(1, 0.5));
}

}  // namespace
}  // namespace nestim::test
