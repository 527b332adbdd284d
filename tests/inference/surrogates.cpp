// The short cuts among many coefficients, against the criterion itself.
#include <fmt/format.h>

#include <nestim/inference/region.hpp>
#include <nestim/inference/surrogates.hpp>

#include "fit/bench.hpp"
#include "samples.hpp"

namespace nestim::test {
namespace {

// The columns g and h are factors, and z0, z1, ... covariates.
Table wide_table(std::size_t rows, std::size_t levels, std::size_t covariates) {
  RandomStream random(3);
  const Column g = generate(rows, [&](auto row) { return static_cast<double>(row % levels); });
  Table table;
  table.add("g", g).add(
      "h", generate(rows, [&](auto row) { return static_cast<double>(row / levels % 2); }));
  Column x = weibull_sample(rows, 3, 4, 0);
  for (std::size_t k = 0; k < covariates; ++k) {
    const Column z = generate(rows, [&](auto) { return random.uniform() - 0.5; });
    for (std::size_t row = 0; row < rows; ++row) x[row] *= std::exp(0.1 * z[row]);
    table.add(fmt::format("z{}", k), z);
  }
  for (std::size_t row = 0; row < rows; ++row) x[row] *= (3 + std::sin(g[row])) / 100;
  return table.add("x", x);
}

std::string sum_of_covariates(std::size_t count) {
  std::string text = "b";
  for (std::size_t k = 0; k < count; ++k) text += fmt::format(" + b{0}*z{0}", k);
  return text;
}

const std::string weibull_of_x = "model.distribution = 'weibull'\ndata.response = 'x'\n";

// A fit, with its surrogates and what it takes to trace the criterion itself.
struct Comparison {
  Comparison(const std::string& plan, const Table& table)
      : fit(fit_one(plan, table)), bench(plan, table) {}

  Cutoff cutoff_of_fit() {
    const double units = model.observations().units().total();
    return model.concentrated()
               ? Cutoff(0.95, units, units - static_cast<double>(model.free().size()))
               : Cutoff(0.95);
  }

  Interval trace(Profile& profile) {
    const Vector& optimum = bench.solver().conclusion().at.theta;
    const Contour contour = cutoff.above(bench.solver().diagnosis().value);
    const auto first = profile.solve(optimum, profile.target_at(optimum), crossing_tolerance);
    Path path;
    return {find_end(profile, first.value(), -1, contour, path).t,
            find_end(profile, first.value(), 1, contour, path).t};
  }

  static void check_same(Interval found, Interval expected) {
    const double tolerance = 1e-4 * (expected.upper - expected.lower) / 2;
    CHECK(std::abs(found.lower - expected.lower) < tolerance);
    CHECK(std::abs(found.upper - expected.upper) < tolerance);
  }

  // Checks every ninth coefficient, and gives the share of all that a surrogate serves.
  double check_coefficients() {
    REQUIRE(Surrogates::suit(bench.solver()));
    double served = 0;
    for (const std::size_t i : model.free()) {
      Estimate estimate = fit.parameters[i];
      served += surrogates.write(i, estimate) ? 1 : 0;
      if (i % 9 != 0) continue;
      CAPTURE(estimate.name);
      Profile profile(bench.estimation().local().nesting(), region.space, i);
      const Interval ends = trace(profile);
      const auto at = [&](double t) { return region.space[i].theta_at(t) + model.origin(i); };
      check_same({fit.parameters[i].lower, fit.parameters[i].upper},
                 {at(ends.lower), at(ends.upper)});
    }
    return served / static_cast<double>(model.free().size());
  }

  Fit fit;
  Bench bench;
  const Model& model = bench.estimation().model();
  Cutoff cutoff = cutoff_of_fit();
  Region region{bench.solver()};
  Surrogates surrogates{bench.solver(), region.space, cutoff};
};

TEST_CASE("a level's own rows and a quadratic give the intervals of the whole") {
  const Table table = wide_table(2400, 120, 1);
  for (const std::string& plan :
       {weibull_of_x + "parameters.scale.per = 'g'",
        weibull_of_x + "parameters = { scale.per = 'g', shape.per = 'g' }",
        weibull_of_x + "parameters = { scale.per = 'g', shape.per = 'h' }",
        weibull_of_x + "data.truncate.lower = 0.01\nparameters = { scale.formula = 'a*exp(b*z0)', "
                       "a.per = 'g' }",
        weibull_of_x + "strategy.estimator = 'map'\nparameters.scale = { per = 'g', prior = { "
                       "distribution = 'lognormal', meanlog = 1, sdlog = 0.1 } }",
        std::string("model.formula = 'x ~ a + b*z0'\nstrategy.estimator = 'map'\nparameters.a = { "
                    "per = 'g', prior = { distribution = 'normal', mean = 3, sd = 0.3 } }"),
        std::string("model.formula = 'x ~ a*exp(b*z0)'\nparameters.a.per = 'g'")}) {
    CAPTURE(plan);
    CHECK(Comparison(plan, table).check_coefficients() > 0.5);
  }
}

TEST_CASE("levels that move the others too far are left to the whole") {
  CHECK(Comparison(weibull_of_x + "parameters.scale.per = 'g'", wide_table(120, 40, 0))
            .check_coefficients() < 0.5);
}

TEST_CASE("many covariates have the intervals of the exact Hessian") {
  const Table table = wide_table(400, 1, 40);
  const std::string sum = sum_of_covariates(40);
  const std::array plans{weibull_of_x + "parameters.scale.formula = 'exp(" + sum + ")'",
                         "model.formula = 'x ~ exp(" + sum + ")'",
                         "model.formula = 'x ~ " + sum + "'"};
  for (const std::string& plan : plans) {
    CAPTURE(plan);
    CHECK(Comparison(plan, table).check_coefficients() == 1);
  }
}

// log(a / b) + log(c) / 4, from its estimate, in about its standard errors.
class Contrast final : public Target {
 public:
  Contrast(Indices inputs, const Vector& optimum) : inputs_(std::move(inputs)), optimum_(optimum) {}

  const Indices& inputs() const override { return inputs_; }
  double evaluate(const Vector& theta, Vector& gradient) override {
    constexpr std::array weights{10.0, -10.0, 2.5};
    double value = 0;
    gradient.resize(weights.size());
    for (std::size_t k = 0; k < weights.size(); ++k) {
      value += weights[k] * std::log(theta[inputs_[k]] / optimum_[inputs_[k]]);
      gradient[k] = weights[k] / theta[inputs_[k]];
    }
    return value;
  }

 private:
  Indices inputs_;
  const Vector& optimum_;
};

TEST_CASE("a quantity of two levels has the interval of the whole") {
  Comparison both(weibull_of_x + "parameters.scale.per = 'g'", wide_table(2400, 120, 0));
  Estimation& estimation = both.bench.estimation();
  Contrast target({5, 70, 120}, both.bench.solver().conclusion().at.theta);
  TargetProfile profile(estimation.criterion(), both.region.space, target,
                        estimation.strategy().toolkit);
  const Interval ends = both.trace(profile);
  Comparison::check_same(both.surrogates.ends_of(target).value(), ends);
}

TEST_CASE("estimators add the same to a packed Hessian as to a dense one") {
  const std::string shifted = "model.distribution = 'shifted-weibull'\ndata.response = 'x'\n";
  for (const std::string& plan :
       {weibull_of_x + "parameters = { scale.per = 'h', shape.per = 'g' }",
        weibull_of_x + "strategy.estimator = 'map'\nparameters.scale = { per = 'g', prior = { "
                       "distribution = 'lognormal', meanlog = 1, sdlog = 1 } }",
        shifted +
            "strategy.estimator = 'pml'\nparameters = { shift.per = 'g', shape.per = 'g' }"}) {
    CAPTURE(plan);
    Bench bench(plan, wide_table(400, 20, 0));
    Criterion& criterion = bench.estimation().criterion();
    const Vector& theta = bench.solver().conclusion().at.theta;
    Quadratic dense(criterion.size(), false);
    nestim_evaluation total = dense.start(with_hessian);
    REQUIRE(criterion.add(theta.data(), total));
    const Quadratic& packed = *criterion.evaluate(theta, with_hessian);
    CHECK(packed.pattern.banded >= 20);
    CHECK(bench.estimation()
              .local()
              .stages()
              .expand(bench.solver().conclusion().space, theta, 0)
              ->pattern.banded == packed.pattern.banded);
    for (std::size_t i = 0; i < dense.size; ++i)
      for (std::size_t j = 0; j < dense.size; ++j)
        CHECK(packed.hessian_matrix()(i, j) == dense.hessian[i * dense.size + j]);
  }
}

}  // namespace
}  // namespace nestim::test
