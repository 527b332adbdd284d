// mean() and hazard() against closed forms.
#include <functional>
#include <numbers>

#include <fmt/format.h>

#include <nestim/inference/mean.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/registry/registry.hpp>

#include "data.hpp"

namespace nestim::test {
namespace {

FamilyMean mean_at(const Distribution& family, const Column& parameters, double input = 0) {
  const auto columns = as_one_row(parameters);
  const double* const data = &input;
  return mean_of_family(family, {.rows = 1, .parameters = columns.data(), .data = &data});
}

struct KnownMean {
  const char* family;
  std::vector<Column> points;
  std::function<double(const Column&)> formula;
  double input = 0;
};

double weibull_mean(double scale, double shape) { return scale * std::tgamma(1 + 1 / shape); }

std::vector<KnownMean> known_means() {
  using std::numbers::pi;
  return {{"weibull",
           {{3, 2}, {1e-9, 0.2}, {1e12, 60}},
           [](auto& p) { return weibull_mean(p[0], p[1]); }},
          {"shifted-weibull",
           {{1e3, 3, 0.4}, {-5, 2, 3}},
           [](auto& p) { return p[0] + weibull_mean(p[1], p[2]); }},
          {"lognormal",
           {{1, 0.01}, {-3, 1}, {2, 6}},
           [](auto& p) { return std::exp(p[0] + p[1] * p[1] / 2); }},
          {"loglogistic",
           {{5, 8}, {5, 1.5}, {5, 1.02}},
           [](auto& p) { return p[0] * pi / p[1] / std::sin(pi / p[1]); }},
          {"gamma", {{2, 0.05}, {2, 3}, {0.1, 2000}}, [](auto& p) { return p[0] * p[1]; }},
          {"exgaussian", {{400, 40, 100}, {400, 0.1, 100}}, [](auto& p) { return p[0] + p[2]; }},
          {"student", {{7, 2, 30}, {7, 2, 1.1}}, [](auto& p) { return p[0]; }},
          {"wald", {{3, 0.1}, {3, 200}}, [](auto& p) { return p[0]; }},
          {"beta", {{0.3, 20}, {0.9, 6}}, [](auto& p) { return p[0]; }},
          {"uniform", {{-1, 4}}, [](auto& p) { return (p[0] + p[1]) / 2; }},
          {"gpd", {{2, -0.6}, {2, 0.001}, {2, 0.9}}, [](auto& p) { return p[0] / (1 - p[1]); }},
          {"gev",
           {{1, 2, -0.4}, {1, 2, 0.3}},
           [](auto& p) { return p[0] + p[1] * (std::tgamma(1 - p[2]) - 1) / p[2]; }},
          {"poisson", {{1e-9}, {3.5}, {4e4}}, [](auto& p) { return p[0]; }},
          {"negative-binomial", {{4, 2}, {3e4, 0.3}}, [](auto& p) { return p[0]; }},
          {"binomial", {{0.3}, {0.999}}, [](auto& p) { return 500 * p[0]; }, 500},
          {"zero-inflated(poisson)",
           {{4, 0.3}, {900, 0.2}, {900, 0.7}},
           [](auto& p) { return p[0] * (1 - p[1]); }},
          {"zero-inflated(gamma)",
           {{2, 3, 0.2}, {2, 3, 0.9}},
           [](auto& p) { return p[0] * p[1] * (1 - p[2]); }},
          {"mixture(normal, normal)",
           {{1, 1, 3, 2, 0.4}, {1, 1, 500, 0.01, 0.05}},
           [](auto& p) { return std::lerp(p[0], p[2], p[4]); }},
          {"minimum(exponential, exponential)",
           {{2, 5}},
           [](auto& p) { return 1 / (1 / p[0] + 1 / p[1]); }},
          {"wiener",
           {{1.2, 1.5, 0.4, 0.3}},
           [](auto& p) {
             return p[3] +
                    p[1] / p[0] *
                        (std::expm1(-2 * p[0] * p[1] * p[2]) / std::expm1(-2 * p[0] * p[1]) - p[2]);
           },
           NESTIM_ANY_CHOICE}};
}

void check_mean(const Distribution& family, const KnownMean& known, const Column& point) {
  INFO(std::string(known.family), " at ", point.front(), " ... ", point.back());
  const FamilyMean mean = mean_at(family, point, known.input);
  const double expected = known.formula(point);
  CHECK(mean.value == near(expected, 1e-11));
  for (std::size_t k = 0; k < point.size(); ++k) {
    const double step = 1e-5 * point[k];
    const auto across = [&](double steps) {
      Column up = point;
      Column down = point;
      up[k] += steps * step;
      down[k] -= steps * step;
      return known.formula(up) - known.formula(down);
    };
    const double slope = (8 * across(1) - across(2)) / (12 * step);
    CAPTURE(k);
    CHECK(std::abs(mean.gradient[k] - slope) <
          1e-8 * (std::abs(slope) + std::abs(expected / point[k])));
  }
}

TEST_CASE("each family's mean and its gradient are the closed forms") {
  const Registry registry;
  for (const KnownMean& known : known_means())
    for (const Column& point : known.points)
      check_mean(registry.distribution(known.family), known, point);
}

TEST_CASE("a density alone gives the mean") {
  const Registry registry;
  for (const KnownMean& known : known_means()) {
    if (!says("weibull lognormal exgaussian student poisson", known.family)) continue;
    const Distribution whole = registry.distribution(known.family);
    nestim_distribution table = whole.table();
    table.flags &= ~std::uint32_t{NESTIM_HAS_CDF};
    table.quantile = nullptr;
    check_mean(Distribution("bare", whole.library(), table), known, known.points.front());
  }
}

TEST_CASE("a heavy tail makes a mean infinite, and two leave none") {
  const Registry registry;
  const auto mean = [&](const char* name, const Column& at) {
    return mean_at(registry.distribution(name), at);
  };
  for (const double shape : {0.3, 0.999, 1.0})
    CHECK(mean("loglogistic", {5, shape}).value == infinity);
  CHECK(mean("gpd", {1, 1.2}).value == infinity);
  CHECK(mean("gompertz", {1, -0.02}).value == infinity);
  CHECK(mean("mixture(weibull, loglogistic)", {1, 2, 1, 0.9, 1e-6}).value == infinity);
  for (const double df : {0.5, 1.0}) {
    CHECK(std::isnan(mean("student", {0, 1, df}).value));
    CHECK(mean("student", {0, 1, df}).is_undefined);
  }
}

Table loglogistic_quantiles(std::size_t count, double shape) {
  return table_of(generate(count, [&](std::size_t row) {
    const double p = (static_cast<double>(row) + 0.5) / static_cast<double>(count);
    return 10 * std::pow(p / (1 - p), 1 / shape);
  }));
}

TEST_CASE("an interval of a mean is open where the data allow an infinite one") {
  const std::string plan = "model.distribution = 'loglogistic'\ninference.derived.m = 'mean()'\n";
  const Fit open = fit_one(plan, loglogistic_quantiles(20, 1.2));
  CHECK(open["shape"].lower < 1);
  CHECK(open["m"].lower < open["m"].estimate);
  CHECK(open["m"].upper == infinity);
  CHECK(open.message == "");

  const Fit closed = fit_one(plan + "inference.derived.same = 'scale*pi/shape/sin(pi/shape)'",
                             loglogistic_quantiles(60, 1.5));
  check_profile(closed["m"], closed["same"].lower, closed["same"].upper);

  const Fit infinite = fit_one(plan, loglogistic_quantiles(20, 0.9));
  CHECK(infinite["m"].estimate == infinity);
  CHECK(says(infinite.message, "too heavy for a finite mean"));
  CHECK(infinite["m"].lower == near(31.0406432281, 1e-4));
  CHECK(infinite["m"].upper == infinity);

  CHECK(fit_one(plan, loglogistic_quantiles(50, 0.4))["m"].lower == infinity);
  const Fit drawn = fit_one(plan + "inference.intervals = 'bootstrap'\ninference.resamples = 200",
                            loglogistic_quantiles(20, 1.1));
  CHECK(std::isfinite(drawn["m"].lower));
  CHECK(drawn["m"].upper == infinity);
}

TEST_CASE("a hazard keeps its digits, and those of its error, far out in the tail") {
  for (const double t : {1.0, 100.0, 2e3, 1e5, 1e9, 1e30}) {
    const Fit fit =
        fit_one(fmt::format("model.distribution = 'weibull'\ninference.intervals = 'wald'\n"
                            "inference.derived = {{ h = 'hazard({0})', same = "
                            "'shape/scale*({0}/scale)^(shape - 1)' }}",
                            t),
                table_of(weibull_sample(30, 3, 1, 0)));
    CAPTURE(t);
    CHECK(fit["h"].estimate == near(fit["same"].estimate, 1e-11));
    CHECK(fit["h"].std_error == near(fit["same"].std_error, 1e-9));
  }
  const Fit fit = fit_one(
      "model.distribution = 'gompertz'\ninference.intervals = 'wald'\n"
      "inference.derived = { h = 'hazard(9000)', same = 'rate*exp(shape*9000)' }",
      table_of(weibull_sample(30, 3, 1, 0)));
  CHECK(fit["h"].estimate == near(fit["same"].estimate, 1e-10));
}

TEST_CASE("the hazard of a count is its share of those that are left") {
  const Fit fit = fit_one(
      "model.distribution = 'poisson'\n"
      "inference.derived = { h = 'hazard(2)', same = '1 - survival(2)/survival(1)' }",
      table_of({0, 1, 1, 2, 3, 3, 5}));
  CHECK(fit["h"].estimate == near(fit["same"].estimate, 1e-12));
  CHECK(fit["h"].std_error == near(fit["same"].std_error, 1e-10));
  check_profile(fit["h"], fit["same"].lower, fit["same"].upper);
}

}  // namespace
}  // namespace nestim::test
