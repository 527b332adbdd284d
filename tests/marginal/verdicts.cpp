// What a fit says where the data do not settle its random effects, and of mistakes in them.
#include <fmt/format.h>

#include "groups.hpp"

namespace nestim::test {
namespace {

// Every group has the same responses, so the groups differ less than chance would have them.
Grouped alike_groups() {
  Grouped data = grouped_counts(6, 5, 21);
  for (std::size_t row = 0; row < data.y.size(); ++row) data.y[row] = data.y[row % data.size];
  return data;
}

const std::string of_correlated_counts =
    "model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x)', correlated = ['a', 'b'] }\n"
    "parameters = { a.random = 'g', b.random = 'g' }\n";

TEST_CASE("an sd of 0 is at its bound, and the rest is the pooled fit") {
  const Table table = alike_groups().table();
  const Fit fit = fit_one(of_counts, table);
  const Fit pooled =
      fit_one("model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x)' }", table);
  CHECK(fit.status == Status::at_bound);
  const Estimate& sd = fit["sd(a|g)"];
  CHECK(sd.estimate == 0);
  CHECK(std::isnan(sd.std_error));
  CHECK(sd.lower == 0);
  CHECK(sd.upper > 0.05);
  CHECK(fit.loglik == near(pooled.loglik, 1e-10));
  CHECK(fit["b"].std_error == near(pooled["b"].std_error, 1e-4));
}

TEST_CASE("beside an sd of 0 a correlation means nothing") {
  const Fit fit = fit_one(of_correlated_counts, alike_groups().table());
  CHECK(fit.status == Status::at_bound);
  CHECK(says(fit.message, "does not depend on cor(a,b|g)"));
  CHECK(std::isnan(fit["cor(a,b|g)"].std_error));
  CHECK(fit["cor(a,b|g)"].lower == -1);
  CHECK(fit["cor(a,b|g)"].upper == 1);
}

TEST_CASE("a correlation of 1 or -1 is at its bound") {
  for (const double sign : {1.0, -1.0}) {
    // Without noise, beyond rounding.
    const Grouped data(8, 5, 22, [&](double x, const Deviations& z, RandomStream& /*random*/) {
      return std::round(std::exp(2.5 + 0.6 * z[0] + (0.5 + 0.3 * sign * z[0]) * x));
    });
    const Fit fit = fit_one(of_correlated_counts + "inference.intervals = 'wald'", data.table());
    const Estimate& cor = fit["cor(a,b|g)"];
    CHECK(fit.status == Status::at_bound);
    CHECK(cor.estimate == sign);
    CHECK(std::isnan(cor.std_error));
    CHECK((sign > 0 ? cor.upper : cor.lower) == sign);
    CHECK(cor.lower < cor.upper);
    CHECK(fit["sd(b|g)"].std_error > 0);
  }
}

TEST_CASE("three effects that vary in only two ways are at a bound") {
  const Grouped data(12, 6, 23, [row = 0](double x, const Deviations& z, RandomStream&) mutable {
    const double half = row++ % 2;
    return std::round(std::exp(3 + 0.5 * z[0] + 0.6 * z[1] * x + (0.3 * z[0] - 0.3 * z[1]) * half));
  });
  const Fit fit = fit_one(
      "model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x + c*half)', "
      "correlated = ['a', 'b', 'c'] }\n"
      "parameters = { a.random = 'g', b.random = 'g', c.random = 'g' }\n"
      "strategy.nodes = 1\ninference.intervals = 'wald'",
      data.table());
  CHECK(fit.status == Status::at_bound);
  CHECK(says(fit.message, "det(correlations by g)"));
  const double p = fit["cor(a,b|g)"].estimate;
  const double q = fit["cor(a,c|g)"].estimate;
  const double r = fit["cor(b,c|g)"].estimate;
  CHECK(std::abs(1 + 2 * p * q * r - p * p - q * q - r * r) < 1e-7);
  CHECK(std::max({std::abs(p), std::abs(q), std::abs(r)}) < 0.99);
}

TEST_CASE("effects that the design cannot tell apart are not identified") {
  const Grouped single_rows(30, 1, 24, [](double x, const Deviations& z, RandomStream& random) {
    return x + z[0] + standard_normal(random);
  });
  const Fit noise =
      fit_one("model.formula = 'y ~ a + b*x'\nparameters.a.random = 'g'", single_rows.table());
  CHECK(noise.status == Status::not_identified);
  CHECK(says(noise.message, "sd and sd(a|g) trade off"));

  const Fit twice = fit_one(
      "model = { distribution = 'poisson', formula = 'y ~ exp(a + u + b*x)' }\n"
      "parameters = { a.random = 'g', u = { random = 'g', fixed = 0 } }\n",
      grouped_counts(10, 4, 25).table());
  CHECK(twice.status == Status::not_identified);
  CHECK(says(twice.message, "sd(a|g) and sd(u|g) trade off"));
}

TEST_CASE("deviations that fit every row leave no maximum") {
  const Grouped data(
      8, 4, 28, [](double /*x*/, const Deviations& z, RandomStream& /*random*/) { return z[0]; });
  const Fit fit = fit_one("model.formula = 'y ~ a + b*x'\nparameters.a.random = 'g'", data.table());
  CHECK(fit.status == Status::unbounded);
  CHECK(says(fit.message, "sd goes to 0"));
}

TEST_CASE("groups may differ by a hundred million times the noise") {
  for (const std::string family : {"normal", "logistic"}) {
    const auto fit_with = [&](double noise) {
      const Grouped data(8, 4, 30, [=](double x, const Deviations& z, RandomStream& random) {
        return z[0] + x + noise * standard_normal(random);
      });
      return fit_one("model = { formula = 'y ~ a + b*x', distribution = '" + family +
                         "' }\nparameters.a.random = 'g'\ninference.intervals = 'wald'",
                     data.table());
    };
    const Fit loose = fit_with(1e-3);
    for (const double share : {1e-2, 1e-5}) {
      const Fit tight = fit_with(1e-3 * share);
      REQUIRE(tight.status == Status::converged);
      CHECK(tight.parameters[2].estimate / share == near(loose.parameters[2].estimate, 1e-3));
      for (const std::size_t i : {0, 3})
        CHECK(tight.parameters[i].std_error == near(loose.parameters[i].std_error, 0.02));
    }
  }
}

TEST_CASE("an offset of the response moves only the intercept, under Laplace's method too") {
  const auto fit_with = [](double offset) {
    std::size_t row = 0;
    const Grouped data(8, 6, 31, [&](double x, const Deviations& z, RandomStream& random) {
      return offset + z[0] + x + static_cast<double>(row++ % 2) + 0.5 * standard_normal(random);
    });
    return fit_one(
        "model = { formula = 'y ~ a + b*x', distribution = 'logistic' }\n"
        "parameters.a.random = ['g', 'half']\ninference.intervals = 'wald'",
        data.table());
  };
  const Fit plain = fit_with(0);
  const Fit far = fit_with(1e9);
  REQUIRE(far.status == Status::converged);
  CHECK(far.loglik == near(plain.loglik, 1e-6));
  for (std::size_t i = 0; i < plain.parameters.size(); ++i) {
    CHECK(far.parameters[i].estimate - (i == 0 ? 1e9 : 0) ==
          near(plain.parameters[i].estimate, 1e-3));
    CHECK(far.parameters[i].std_error == near(plain.parameters[i].std_error, 1e-3));
  }
}

TEST_CASE("groups that are all or none have no finite sd") {
  const Grouped data(6, 4, 29, [](double /*x*/, const Deviations& z, RandomStream& /*random*/) {
    return z[0] > 0 ? 1.0 : 0.0;
  });
  const std::string plan =
      "model = { distribution = 'binomial', formula = 'y ~ logistic(a)' }\n"
      "parameters.a.random = 'g'\n";
  const Fit fit = fit_one(plan, data.table());
  CHECK(fit.status == Status::unbounded);
  CHECK(says(fit.message, "sd(a|g) goes to infinity"));
  const Fit laplace = fit_one(plan + "strategy.nodes = 1", data.table());
  CHECK(laplace.status == Status::not_converged);
  CHECK(says(laplace.message, "one response throughout"));

  // One group that has both holds it.
  Grouped mixed = data;
  mixed.y[0] = 1 - mixed.y[0];
  const RowLaw law = [&](const Named& at) {
    return
        [&, a = at.at("a"), sd = at.at("sd(a|g)")](std::size_t row, double z, double /*unused*/) {
          return -std::log1p(std::exp((1 - 2 * mixed.y[row]) * (a + sd * z)));
        };
  };
  check_is_maximum_of(fit_one(plan + "inference.intervals = 'wald'", mixed.table()),
                      [&](const Named& at) { return loglik_on_grid(mixed, 1, law, at, 2); });
}

TEST_CASE("a single group is refused") {
  const Fit fit = fit_one(of_counts, grouped_counts(1, 20, 26).table());
  CHECK(fit.status == Status::refused);
  CHECK(says(fit.message, "single group"));
}

TEST_CASE("mistakes in random effects") {
  const auto mistake = [](const std::string& plan) {
    return mistake_in(plan, grouped_counts(4, 4, 27).table());
  };
  const std::string line = "model.formula = 'y ~ a + b*x'\n";
  const std::string by_group = line + "parameters.a.random = 'g'\n";
  CHECK(says(mistake(line + "parameters.a.random = 'group'"), "group"));
  CHECK(says(mistake(line + "parameters.a.random = []"), "is empty"));
  CHECK(says(mistake(line + "parameters.a.random = ['g', 'g']"), "twice"));
  CHECK(says(mistake(by_group + "parameters.a.per = 'g'"), "Keep one of `per` and `random`"));
  CHECK(says(mistake(by_group + "model.correlated = ['a', 'b']"), "'b' is not random"));
  CHECK(says(mistake(by_group + "model.correlated = ['a']"), "shares no column"));
  CHECK(says(mistake(by_group + "parameters.'sd(a|g)'.fixed = -1"), "at least 0"));
  CHECK(says(mistake(by_group + "parameters.'sd(b|g)'.fixed = 1"), "no parameter"));
  CHECK(says(mistake(by_group + "parameters.b.random = 'half'\nstrategy.nodes = 5"), "one column"));
  CHECK(says(mistake(by_group + "parameters.b.random = 'g'\nparameters.sd.random = 'g'\n"
                                "strategy.nodes = 99"),
             "fewer nodes"));
}

}  // namespace
}  // namespace nestim::test
