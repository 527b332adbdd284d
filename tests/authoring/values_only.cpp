// Estimators that give only values, against the same criteria with exact derivatives.
#include <cmath>
#include <numeric>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nestim/plan/read.hpp>
#include <nestim/sdk/estimator.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/random.hpp>

#include "findings.hpp"

namespace nestim {
namespace {

using check::Values;

struct LikelihoodByValue {
  static constexpr auto name = "by-value";
  static constexpr unsigned flags = NESTIM_HAS_PROFILE;
  static double value(const BoundModel& model, const double* theta) {
    return -model.log_likelihood(theta);
  }
};

struct OfResiduals {
  static const char* objection(const BoundModel& model) { return objection_to_regression(model); }
};

// In the squared units of the response, with no scale.
struct SumOfSquares : OfResiduals {
  static constexpr auto name = "squares";
  static double value(const BoundModel& model, const double* theta) {
    const std::span r = model.residuals(theta);
    double sum = 0;
    for (std::size_t row = 0; row < r.size(); ++row) sum += model.weight(row) * r[row] * r[row];
    return sum;
  }
};

// The same with its gradient, and the Gauss-Newton Hessian.
struct GaussNewton : OfResiduals {
  static constexpr auto name = "gauss-newton";
  static bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    const std::size_t size = model->coefficient_count;
    const std::span r = model.residuals(theta);
    const MatrixView slopes = model.jacobian(theta);
    for (std::size_t row = 0; row < r.size(); ++row) {
      const double weight = model.weight(row) / (model->pilot_sd * model->pilot_sd);
      total.value += weight * r[row] * r[row] / 2;
      for (std::size_t i = 0; total.wanted && i < size; ++i) {
        total.gradient[i] += weight * r[row] * slopes(row, i);
        for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j < size; ++j)
          total.hessian[i * size + j] += weight * slopes(row, i) * slopes(row, j);
      }
    }
    return std::isfinite(total.value);
  }
};

// Huber's loss, which turns straight so many standard deviations out. At 0 it has a kink.
template <int corner>
struct Huber : OfResiduals {
  static constexpr auto name = corner == 0 ? "absolute" : "huber";
  static double value(const BoundModel& model, const double* theta) {
    double sum = 0;
    for (const double residual : model.residuals(theta)) {
      const double r = std::abs(residual) / model->pilot_sd;
      sum += r < corner ? (r * r + 1) / 2 : r;
    }
    return sum;
  }
};

// The Cramér-von Mises distance. It has no objection, and so is offered regressions too.
struct Distance {
  static constexpr auto name = "distance";
  static double value(const BoundModel& model, const double* theta) {
    const std::span logs = model.logs(NESTIM_LOG_CDF, theta);
    std::ranges::sort(logs);
    double sum = 0;
    for (double rank = 0.5; const double log_cdf : logs)
      sum += std::pow(std::exp(log_cdf) - rank++ / model.units(), 2);
    return sum;
  }
};

template <class Estimator>
constexpr nestim_plugin estimator_entry =
    detail::entry<Estimator>(NESTIM_KIND_ESTIMATOR, &detail::EstimatorExport<Estimator>::functions);

const Registry& with_estimators() {
  static const Registry registry(
      {.entries = {&estimator_entry<LikelihoodByValue>, &estimator_entry<SumOfSquares>,
                   &estimator_entry<GaussNewton>, &estimator_entry<Distance>,
                   &estimator_entry<Huber<0>>, &estimator_entry<Huber<1>>}});
  return registry;
}

Fit fitted_by(const std::string& estimator, const std::string& keys, const Table& data) {
  const Plan plan = parse_plan(fmt::format("{}\nstrategy.estimator = '{}'", keys, estimator));
  return fit(plan, data, {with_estimators(), 1}).fits.at(0);
}

// To a thousandth of a standard error.
void check_same_estimates(const Fit& found, const Fit& exact, bool with_intervals) {
  INFO(found.message);
  REQUIRE(name_of(found.status) == name_of(exact.status));
  for (std::size_t k = 0; is_optimum(exact.status) && k < exact.parameters.size(); ++k) {
    const Estimate& own = found.parameters[k];
    const Estimate& due = exact.parameters[k];
    if (due.fixed || due.name == "sd") continue;
    INFO(due.name);
    const auto is_close = [&](double a, double b) {
      return a == b || std::abs(a - b) < 1e-3 * due.std_error;
    };
    CHECK(is_close(own.estimate, due.estimate));
    if (!with_intervals) continue;
    CHECK(is_close(own.std_error, due.std_error));
    CHECK(is_close(own.lower, due.lower));
    CHECK(is_close(own.upper, due.upper));
  }
}

Table weibull_values(Values shares, double shift, double scale, double shape) {
  for (double& value : shares) value = shift + scale * std::pow(-std::log1p(-value), 1 / shape);
  return Table().add("y", shares);
}

// Two groups, with counts and known errors.
Table decays(double x_unit, double y_unit, double offset) {
  const Values noise = check::draws(60, 7);
  Values x;
  Values y;
  Values count;
  Values sigma;
  Factor group{.levels = {"u", "v"}};
  for (std::uint32_t row = 0; row < noise.size(); ++row) {
    x.push_back(x_unit * row / 20);
    y.push_back(y_unit * (offset + (3 + row % 2) * std::exp(-1.2 * row / 20) + noise[row] / 4));
    count.push_back(1 + row % 3);
    sigma.push_back(y_unit * (0.05 + 0.01 * (row % 5)));
    group.codes.push_back(row % 2);
  }
  return Table().add("x", x).add("y", y).add("n", count).add("s", sigma).add("g", group);
}

TEST_CASE("the likelihood by its values has the estimates and intervals of ml, in any units") {
  for (const double unit : {1e-12, 1.0, 1e12}) {
    for (const std::string family : {"weibull", "shifted-weibull", "gumbel-max"}) {
      INFO(family, " in units of ", unit);
      const std::string keys = "data.response = 'y'\nmodel.distribution = '" + family + "'";
      const Table data = weibull_values(check::draws(150, 3), 2 * unit, 5 * unit, 2.6);
      check_same_estimates(fitted_by("by-value", keys, data), fitted_by("ml", keys, data), true);
    }
  }
}

TEST_CASE("values alone give the statuses of exact derivatives") {
  const std::string shifted = "data.response = 'y'\nmodel.distribution = 'shifted-weibull'\n";
  const Table regular = weibull_values(check::draws(150, 3), 2, 5, 2.6);
  const auto status = [](const std::string& keys, const Table& data) {
    const Status found = fitted_by("by-value", keys, data).status;
    CHECK(name_of(found) == name_of(fitted_by("ml", keys, data).status));
    return found;
  };
  CHECK(status(shifted + "parameters.shape.upper = 2", regular) == Status::at_bound);
  CHECK(status(shifted + "parameters.shape.fixed = 2", regular) == Status::converged);
  CHECK(status(shifted, weibull_values(check::draws(50, 3), 2, 5, 0.6)) == Status::unbounded);
  CHECK(status("data.response = 'y'\nmodel.distribution = 'student'",
               Table().add("y", check::draws(50, 3))) == Status::unbounded);
  CHECK(status("model.formula = 'y ~ a*c*exp(-b*x)'", decays(1, 1, 0)) == Status::not_identified);
}

TEST_CASE("values alone give the standard errors of collinear coefficients") {
  Values years(40);
  std::iota(years.begin(), years.end(), 1980);
  const Table data = Table().add("x", years).add("y", check::draws(years.size(), 1));
  const std::string keys = "model.formula = 'y ~ a + b*x + c*x^2'\ninference.intervals = 'wald'";
  const Fit found = fitted_by("by-value", keys, data);
  const Fit exact = fitted_by("ml", keys, data);
  check_same_estimates(found, exact, false);
  for (const char* name : {"a", "b", "c"})
    CHECK(std::abs(found[name].std_error / exact[name].std_error - 1) < 1e-3);
}

TEST_CASE("a sum of squared residuals is least squares, in any units") {
  for (const auto& [x_unit, y_unit, offset] :
       {std::array{1.0, 1.0, 0.0}, {1e9, 1e-12, 0.0}, {1e-9, 1e12, 0.0}, {1.0, 1.0, 1e8}}) {
    for (const std::string more :
         {"", "data.count = 'n'\ndata.sigma = 's'\nparameters.a.per = 'g'"}) {
      INFO(x_unit, " ", y_unit, " ", offset, " ", more);
      const std::string keys = "model.formula = 'y ~ c + a*exp(-b*x)'\n" + more;
      const Table data = decays(x_unit, y_unit, offset);
      const Fit exact = fitted_by("ml", keys, data);
      // Held off the pilot, which is the answer.
      const std::string away = fmt::format(
          "{}\nparameters.b.start = {}\nstrategy.minimizer = 'newton'", keys, 2 / x_unit);
      for (const std::string& plan : {keys, away}) {
        const Fit found = fitted_by("squares", plan, data);
        check_same_estimates(found, exact, false);
        CHECK(found.objective / exact.rss == doctest::Approx(1).epsilon(1e-6));
        check_same_estimates(fitted_by("gauss-newton", plan, data), exact, false);
      }
    }
  }
}

TEST_CASE("a distance is nil at the parameters whose quantiles the values are") {
  const Fit found =
      fitted_by("distance", "data.response = 'y'\nmodel.distribution = 'shifted-weibull'",
                weibull_values(check::even_shares(300), 1e6, 5e-3, 0.8));
  CHECK(found.status == Status::converged);
  CHECK(found["shift"].estimate - 1e6 == doctest::Approx(0).epsilon(1e-8));
  CHECK(found["scale"].estimate / 5e-3 == doctest::Approx(1).epsilon(1e-5));
  CHECK(found["shape"].estimate == doctest::Approx(0.8).epsilon(1e-5));
}

TEST_CASE("a minimum on a kink is found") {
  Table data;
  data.add("y", Values{1, 2, 4, 8, 50}).add("x", Values(5, 1));
  const Fit found = fitted_by("absolute", "model.formula = 'y ~ a*x'", data);
  CHECK(found["a"].estimate == doctest::Approx(4).epsilon(1e-3));
}

TEST_CASE("no other point on a kink is certified") {
  constexpr std::size_t rows = 9;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    RandomStream random(seed);
    Values x(rows);
    Values y(rows);
    random.fill(x);
    random.fill(y);
    // The line of least absolute deviations passes through two of the points.
    double least = infinity;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        double sum = 0;
        for (std::size_t k = 0; k < rows; ++k)
          sum += std::abs(y[k] - std::lerp(y[i], y[j], (x[k] - x[i]) / (x[j] - x[i])));
        least = std::min(least, sum);
      }
    }
    const Fit found =
        fitted_by("absolute", "model.formula = 'y ~ a + b*x'", Table().add("y", y).add("x", x));
    double sum = 0;
    for (std::size_t k = 0; k < rows; ++k)
      sum += std::abs(y[k] - found["a"].estimate - found["b"].estimate * x[k]);
    CHECK((!is_optimum(found.status) || sum < 1.001 * least));
  }
}

TEST_CASE("estimators by value pass their checks, unless they ask what a model does not offer") {
  const auto failures_of = [](const char* name) {
    check::Checklist list;
    list.run("it runs", [&] { check::check_estimator(name, with_estimators(), list); });
    return joined(list.failures());
  };
  CHECK(failures_of("by-value") == "");
  CHECK(failures_of("huber") == "");
  CHECK(failures_of("gauss-newton").find("second derivative") != std::string::npos);
  CHECK(failures_of("distance").find("Its `objection` should refuse") != std::string::npos);
}

}  // namespace
}  // namespace nestim
