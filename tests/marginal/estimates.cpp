// Whole fits with the random effects of one column.
#include <fmt/format.h>

#include "groups.hpp"

namespace nestim::test {
namespace {

const std::string without_intervals = "inference.intervals = 'none'\n";

// Short series of yes and no in groups that differ widely, which few nodes get wrong.
Grouped wide_binary_groups() {
  return {40, 4, 11, [](double x, const Deviations& z, RandomStream& random) {
            return random.uniform() < 1 / (1 + std::exp(1 - 3.5 * z[0] - x)) ? 1.0 : 0.0;
          }};
}

const std::string of_binary =
    "model = { distribution = 'binomial', formula = 'y ~ logistic(a + b*x)' }\n"
    "parameters.a.random = 'g'\n";

TEST_CASE("by default the estimates are the maximum of the integral itself") {
  const Grouped data = wide_binary_groups();
  const RowLaw law = [&](const Named& at) {
    return [&, a = at.at("a"), b = at.at("b"), sd = at.at("sd(a|g)")](std::size_t row, double z,
                                                                      double /*unused*/) {
      const double logit = a + sd * z + b * data.x[row];
      return data.y[row] * logit - std::log1p(std::exp(logit));
    };
  };
  const Fit fit = fit_one(of_binary + without_intervals, data.table());
  REQUIRE(fit.status == Status::converged);
  CHECK(fit.message.empty());
  const Named best = estimates_of(fit);
  CHECK(std::abs(fit.loglik - loglik_on_grid(data, 1, law, best)) < 5e-4);
  for (const Estimate& each : fit.parameters) {
    const auto aside = [&](double errors) {
      Named point = best;
      point[each.name] += errors * each.std_error;
      return loglik_on_grid(data, 1, law, point);
    };
    CHECK(std::abs(aside(0.01) - aside(-0.01)) / 0.02 < 5e-3);
  }
  const Fit laplace = fit_one(of_binary + without_intervals + "strategy.nodes = 1", data.table());
  CHECK(laplace.status == Status::converged);
  CHECK(std::abs(laplace.loglik - fit.loglik) > 0.1);
}

TEST_CASE("at each end of a profile interval the likelihood has fallen by the cutoff") {
  const Grouped data = grouped_counts(12, 4, 12);
  const Fit fit = fit_one(of_counts, data.table());
  for (const Estimate& each : fit.parameters) {
    for (const double end : {each.lower, each.upper}) {
      const Fit held = fit_one(fmt::format("{}{}parameters.'{}'.fixed = {}", of_counts,
                                           without_intervals, each.name, end),
                               data.table());
      CAPTURE(each.name);
      CHECK(2 * (fit.loglik - loglik_on_grid(data, 1, law_of_counts(data), estimates_of(held))) ==
            near(3.841459, 3e-3));
    }
  }
}

TEST_CASE("the deviations decide between two rates that a pooled fit cannot tell apart") {
  // The rate that deviates is first the faster one, and then the slower.
  for (const bool is_faster : {true, false}) {
    const Grouped data(8, 9, 13, [&](double x, const Deviations& z, RandomStream& random) {
      const double fast = std::exp(2.3 + (is_faster ? 0.4 * z[0] : 0));
      const double slow = std::exp(0.4 + (is_faster ? 0 : 0.4 * z[0]));
      return 50 * (std::exp(-slow * x) - std::exp(-fast * x)) / (fast - slow) +
             0.1 * standard_normal(random);
    });
    const Fit fit = fit_one(
        "model.formula = 'y ~ d*(exp(-exp(p)*x) - exp(-exp(q)*x))/(exp(q) - exp(p))'\n"
        "parameters.q.random = 'g'\n" +
            without_intervals,
        data.table());
    CHECK(fit.status == Status::converged);
    CHECK(fit["p"].estimate == near(is_faster ? 0.4 : 2.3, 0.15));
    CHECK(fit["sd"].estimate < 0.13);
  }
}

TEST_CASE("a fit does not depend on the response's unit, or on the order of the rows") {
  Grouped data(8, 6, 14, [](double x, const Deviations& z, RandomStream& random) {
    return (5 + z[0]) * std::exp(-(2 + 0.5 * z[1]) * x) + 0.1 * standard_normal(random);
  });
  const std::string plan =
      "model.formula = 'y ~ a*exp(-k*x)'\nparameters = { a.random = 'g', k.random = 'g' }\n" +
      without_intervals;
  const Fit plain = fit_one(plan, data.table());
  REQUIRE(plain.status == Status::converged);
  for (double& y : data.y) y *= 1e6;
  for (Column* column : {&data.g, &data.x, &data.y}) {
    const Column before = *column;
    *column = generate(before.size(), [&](std::size_t i) { return before[i * 7 % before.size()]; });
  }
  const Fit other = fit_one(plan, data.table());
  for (const Estimate& each : plain.parameters) {
    const double unit = says(each.name, "k") ? 1 : 1e6;
    CHECK(other[each.name].estimate == near(unit * each.estimate, 1e-5));
    CHECK(other[each.name].std_error == near(unit * each.std_error, 1e-3));
  }
}

TEST_CASE("groups on any number of threads give the same digits") {
  const Table table = grouped_counts(1700, 8, 15).table();
  const auto on = [&](std::size_t threads) {
    return fit_all(of_counts + without_intervals, table, {.threads = threads}).fits[0];
  };
  const Fit one = on(1);
  const Fit several = on(4);
  CHECK(one.status == Status::converged);
  CHECK(estimates_of(one) == estimates_of(several));
  CHECK(one.covariance == several.covariance);
}

TEST_CASE("starts from some of many groups lead to the optimum of all") {
  const Grouped data = grouped_counts(1700, 2, 18);
  const Fit fit = fit_one(of_counts + without_intervals, data.table());
  CHECK(fit.status == Status::converged);
  CHECK(std::abs(fit.loglik - loglik_on_grid(data, 1, law_of_counts(data), estimates_of(fit))) <
        5e-4);
  CHECK(std::abs(fit["sd(a|g)"].estimate - 0.7) < 3 * fit["sd(a|g)"].std_error);
}

TEST_CASE("a minimizer or levels that the plan names reach the same optimum") {
  const Table table = grouped_counts(12, 4, 16).table();
  const Fit usual = fit_one(of_counts + without_intervals, table);
  for (const char* strategy :
       {"strategy.minimizer = 'newton'",
        "strategy.levels = [{ parameters = ['sd(a|g)'] }, { parameters = ['a', 'b'] }]"}) {
    const Fit fit = fit_one(of_counts + without_intervals + strategy, table);
    CHECK(fit.status == Status::converged);
    CHECK(fit.loglik == near(usual.loglik, 1e-7));
  }
}

TEST_CASE("a typed density, and a mean that is fixed at 0, are the same model") {
  const Table table = grouped_counts(12, 4, 17).table();
  const Fit usual = fit_one(of_counts + without_intervals, table);
  const Fit typed = fit_one(
      "model.log_density = 'y*(a + b*x) - exp(a + b*x) - lgamma(y + 1)'\n"
      "parameters.a.random = 'g'\n" +
          without_intervals,
      table);
  CHECK(typed["sd(a|g)"].estimate == near(usual["sd(a|g)"].estimate, 1e-4));
  const Fit apart = fit_one(
      "model = { distribution = 'poisson', formula = 'y ~ exp(a + u + b*x)' }\n"
      "parameters.u = { random = 'g', fixed = 0 }\n" +
          without_intervals,
      table);
  CHECK(apart["sd(u|g)"].estimate == near(usual["sd(a|g)"].estimate, 1e-4));
  CHECK(apart.aic == near(usual.aic, 1e-6));
}

}  // namespace
}  // namespace nestim::test
