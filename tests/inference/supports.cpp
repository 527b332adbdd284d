// Intervals on whole numbers, within two edges, and under a support that moves.
#include <algorithm>

#include <fmt/format.h>

#include "samples.hpp"

namespace nestim::test {
namespace {

constexpr double usual_rise = z_975 * z_975 / 2;

double poisson_quantile(double probability, double mean) {
  double count = 0;
  for (double mass = std::exp(-mean), below = mass; below < probability; below += mass)
    mass *= mean / ++count;
  return count;
}

Column poisson_sample(std::size_t rows, double mean, std::uint64_t seed) {
  RandomStream random(seed);
  return generate(rows, [&](auto) { return poisson_quantile(random.uniform(), mean); });
}

TEST_CASE("a count's quantile spans the whole numbers that it takes over the region") {
  for (const double mean : {0.3, 4.0, 150.0}) {
    CAPTURE(mean);
    const Table table = table_of(poisson_sample(10, mean, 1));
    const std::string plan =
        plan_for("poisson") +
        "inference.derived = { low = 'quantile(0.2)', high = 'quantile(0.95)' }\n";
    const Estimate of_mean = fit_one(plan, table)["mean"];
    for (const char* kind : {"profile", "wald"}) {
      const Fit fit = fit_one(plan + fmt::format("inference.intervals = '{}'", kind), table);
      for (const auto& [name, probability] : {std::pair("low", 0.2), std::pair("high", 0.95)}) {
        CHECK(fit[name].lower == poisson_quantile(probability, of_mean.lower));
        CHECK(fit[name].upper == poisson_quantile(probability, of_mean.upper));
      }
    }
  }
}

TEST_CASE("a count's quantile stops at the trials, and has no end where the mean has none") {
  const Fit all = fit_one(
      plan_for("binomial") + "inference.derived = { q = 'quantile(0.5)', s = 'survival(0)' }",
      table_of(Column(8, 1)));
  CHECK(all["q"].lower == 1);
  CHECK(all["q"].upper == 1);
  CHECK(all["s"].lower == near(std::exp(-usual_rise / 8), 1e-4));
  CHECK(all["s"].upper == 1);

  const Fit cut = fit_one(plan_for("negative-binomial") +
                              "data = { response = 'x', count = 'n', truncate.upper = 3 }\n"
                              "inference.derived.q = 'quantile(0.5)'",
                          table_of({0, 1, 2, 3}).add("n", Column{10, 12, 10, 8}));
  REQUIRE(cut["mean"].upper == infinity);
  CHECK(cut["q"].upper == infinity);
}

TEST_CASE("a formula of a count's quantile has no standard error, and its ends are not found") {
  for (const char* kind : {"profile", "wald"}) {
    const Fit fit = fit_one(
        plan_for("poisson") +
            fmt::format("inference = {{ intervals = '{}', derived.d = 'quantile(0.9) - mean' }}",
                        kind),
        table_of(poisson_sample(10, 4, 1)));
    CHECK(std::isnan(fit["d"].std_error));
    CHECK(std::isnan(fit["d"].lower));
    CHECK(std::isnan(fit["d"].upper));
    CHECK(says(fit.message, "only the bootstrap gives"));
  }
}

// The best log-likelihood of a generalized Pareto with this scale, over a fine grid of shapes.
double gpd_profile(const Column& x, double scale) {
  double best = -infinity;
  for (int step = 0; step < 1500; ++step) {
    const double shape = -0.99 + 0.00107 * step;
    double total = 0;
    for (const double value : x)
      total -= std::log(scale) + (1 + 1 / shape) * std::log1p(shape * value / scale);
    best = std::fmax(best, total);
  }
  return best;
}

TEST_CASE("the pole at a shape below -1 stays out of the other intervals") {
  int left_open = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Column x = generate(20, [&](auto) { return 1 - std::pow(random.uniform(), 0.35); });
    const Fit fit = fit_one(plan_for("gpd") + "inference.derived.s = 'survival(0.2)'", table_of(x));
    if (fit.status != Status::converged || fit["shape"].lower != -infinity) continue;
    ++left_open;
    CHECK(says(fit.message, "pole"));
    CHECK(gpd_profile(x, fit["scale"].upper) == near(fit.loglik - usual_rise, 2e-3));
    CHECK(fit["s"].upper < 0.9);
  }
  CHECK(left_open > 2);
}

TEST_CASE("the pole of a few extremes at a large shape makes no end") {
  int left_open = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Column x = generate(7, [&](auto) { return std::pow(-std::log(random.uniform()), -0.7); });
    const Fit fit = fit_one(plan_for("gev"), table_of(x));
    if (fit.status != Status::converged || fit["shape"].upper < 6) continue;
    ++left_open;  // beyond the number of rows less 1, the likelihood has no limit
    CHECK(fit["shape"].upper == infinity);
    CHECK(says(fit.message, "pole"));
  }
  CHECK(left_open > 2);
}

TEST_CASE("a proportion that runs to its edge takes no other end with it") {
  int at_edge = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    // The upper half of a beta with shapes 1 and 20.
    const Column x = generate(10, [&](auto) { return 1 - std::pow(random.uniform() / 2, 0.05); });
    const Fit fit = fit_one(plan_for("beta") +
                                "data.truncate.lower = 0.034\n"
                                "inference.derived.q = 'quantile(0.1)'",
                            table_of(x));
    if (fit.status != Status::converged || fit["mean"].lower != 0) continue;
    ++at_edge;
    CHECK(fit["precision"].lower > 1);
    CHECK(fit["q"].lower < 1e-100);
    CHECK(fit["q"].upper < std::ranges::max(x));
  }
  CHECK(at_edge > 2);
}

TEST_CASE("a shape that has outgrown its scale makes no end") {
  int to_limit = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Column x =
        generate(25, [&](auto) { return std::sqrt(0.3 - std::log(random.uniform())); });
    const Fit fit = fit_one(plan_for("generalized-gamma") +
                                "data.truncate.lower = 0.5477\n"
                                "inference.derived.s = 'survival(1)'",
                            table_of(x));
    if (fit.status != Status::converged || fit["mu"].lower > -10) continue;
    ++to_limit;
    // The limit as q and sigma grow together is the same at any mu.
    CHECK_FALSE(std::isfinite(fit["mu"].lower));
    CHECK_FALSE(fit["s"].upper > 0.9);
  }
  CHECK(to_limit > 2);
}

}  // namespace
}  // namespace nestim::test
