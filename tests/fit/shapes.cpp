// Families whose shape has a trap, a rival at infinity, or a sign that leaves some units alive.
#include <algorithm>
#include <numbers>
#include <numeric>

#include "fixtures.hpp"

namespace nestim::test {
namespace {

// Without intervals, whose profiles could find what the search has missed.
Fit search_only(const std::string& family, Table table, const std::string& more = "") {
  return fit_one("data.response = 'x'\ninference.intervals = 'none'\nmodel.distribution = '" +
                     family + "'\n" + more,
                 std::move(table));
}

Column skew_normal_sample(std::size_t count, double shape, std::uint64_t seed) {
  RandomStream random(seed);
  return generate(count, [&](auto) {
    const double half = std::abs(standard_normal(random));
    return (shape * half + standard_normal(random)) / std::hypot(1, shape);
  });
}

TEST_CASE("a skew-normal finds its side of shape 0 where censoring reverses the skewness") {
  Column x = skew_normal_sample(1500, 4, 1);
  const Column seen = generate(x.size(), [&](auto row) { return x[row] < 0.9 ? 1.0 : 0.0; });
  for (double& value : x) value = std::min(value, 0.9);
  const Fit fit = search_only("skew-normal", table_of(x).add("seen", seen),
                              "data.event = { column = 'seen', observed = 1 }");
  REQUIRE(fit.status == Status::converged);
  CHECK(fit["shape"].estimate == near(4, 0.25));
}

// The mean log-likelihood of an exponential of log x, or of a half-normal of x, from an extreme.
double limit_of(const std::string& family, Column x) {
  const auto mean = [&](auto term) {
    return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus{}, term) /
           static_cast<double>(x.size());
  };
  double best = -infinity;
  for (const double edge : {std::ranges::min(x), std::ranges::max(x)}) {
    const double spread = mean([&](double value) { return (value - edge) * (value - edge); });
    const double mean_log = mean([](double value) { return std::log(value); });
    best = std::max(best, family == "skew-normal"
                              ? -0.5 * (1 + std::log(spread * std::numbers::pi / 2))
                              : -1 - std::log(std::abs(std::log(edge) - mean_log)) - mean_log);
  }
  return best;
}

TEST_CASE("a local maximum is no estimate where an infinite shape fits better") {
  for (const std::string family : {"skew-normal", "generalized-gamma"}) {
    int converged = 0;
    int unbounded = 0;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      INFO(family, " ", seed);
      const Column x = weibull_sample(25, 2, seed, 0);
      const Fit fit = search_only(family, table_of(x));
      unbounded += fit.status == Status::unbounded ? 1 : 0;
      if (fit.status != Status::converged) continue;
      ++converged;
      CHECK(fit.loglik / 25 > limit_of(family, x));
    }
    CHECK(converged > 3);
    CHECK(converged + unbounded == 30);
  }
}

TEST_CASE("a Gompertz with a negative shape has no quantile beyond the share that fails") {
  // Hazard exp(-t): a share 1/e never fails, and the median is -log(1 - log 2).
  RandomStream random(2);
  const Column x = generate(
      2000, [&](auto) { return -std::log(std::max(1 + std::log(random.uniform()), 1e-3)); });
  const Column seen = generate(x.size(), [&](auto row) { return x[row] < 6.9 ? 1.0 : 0.0; });
  const Fit fit = search_only("gompertz", table_of(x).add("seen", seen),
                              "data.event = { column = 'seen', observed = 1 }\n"
                              "inference.derived = { a = 'quantile(0.5)', b = 'quantile(0.8)' }");
  REQUIRE(fit.status == Status::converged);
  CHECK(fit["shape"].estimate == near(-1, 0.1));
  CHECK(fit.derived.at(0).estimate == near(-std::log(1 - std::numbers::ln2), 0.15));
  CHECK(!std::isfinite(fit.derived.at(1).estimate));
}

TEST_CASE("a generalized Pareto value may equal its threshold") {
  const Column x{10, 10, 11, 12, 14, 25};
  const Fit fit = search_only("shifted-gpd", table_of(x),
                              "parameters = { shift = { fixed = 10 }, shape = { fixed = 0 } }");
  REQUIRE(fit.status == Status::converged);
  CHECK(fit["scale"].estimate == near(22.0 / 6, 1e-5));
}

}  // namespace
}  // namespace nestim::test
