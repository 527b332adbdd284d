#include <algorithm>

#include "surface.hpp"

namespace nestim::test {
namespace {

using Function = std::function<double(double)>;

// The least value on a fine grid, whose every dip is then narrowed down to neighbouring numbers.
double least_of(const Function& function, double from, double to, int steps) {
  const auto at = [&](double x) { return std::fmin(function(x), infinity); };
  const double step = (to - from) / steps;
  double least = infinity;
  for (int i = 0; i <= steps; ++i) {
    double best = from + i * step;
    if (at(best) > at(best - step) || !(at(best) < at(best + step))) continue;
    for (int halvings = 1; halvings < 110; ++halvings)
      for (const double side : {-1, 1})
        if (const double x = best + std::ldexp(side * step, -halvings); at(x) < at(best)) best = x;
    least = std::min(least, at(best));
  }
  return least;
}

double slow_distance(const Function& curve, double x, double y) {
  return least_of([&](double at) { return std::pow(at - x, 2) + std::pow(curve(at) - y, 2); }, -12,
                  16, 4001);
}

// Points strewn over a box, with no regard to the curve.
void check_strewn(const std::string& formula, const Column& parameters, const Function& curve,
                  double height, double relative = 1e-8) {
  CAPTURE(formula);
  RandomStream random(1);
  const Column x = generate(40, [&](std::size_t) { return 4 * random.uniform(); });
  const Column y = generate(40, [&](std::size_t) { return height * (2 * random.uniform() - 1); });
  double expected = 0;
  for (std::size_t row = 0; row < x.size(); ++row) expected += slow_distance(curve, x[row], y[row]);
  Surface surface(regression(formula, "'odr'"), points(x, y));
  CHECK(surface.value_at(parameters) == near(expected, relative));
  surface.check_derivatives(parameters, 1e3 * relative, 100 * relative);

  const Quadratic first = surface.at(parameters);
  surface.at(generate(parameters.size(), [&](std::size_t i) { return 1.3 * parameters[i]; }));
  CHECK(surface.at(parameters).gradient == first.gradient);
}

TEST_CASE("odr finds the nearest point of a curve with several valleys") {
  check_strewn(
      "y ~ a*(x - b)^2", {3, 2}, [](double x) { return 3 * (x - 2) * (x - 2); }, 8);
  check_strewn(
      "y ~ a*sin(b*x)", {3, 7}, [](double x) { return 3 * std::sin(7 * x); }, 5);
  check_strewn(
      "y ~ a*exp(-(b*(x - 1))^2) + c*x", {9, 30, 0.3},
      [](double x) { return 9 * std::exp(-900 * (x - 1) * (x - 1)) + 0.3 * x; }, 6);
}

TEST_CASE("odr's figures at the pilot, which it keeps, agree with those beside it") {
  RandomStream random(2);
  const Column x = generate(40, [&](std::size_t) { return 4 * random.uniform(); });
  const Column y = generate(40, [&](std::size_t i) { return std::exp(x[i]) + random.uniform(); });
  Surface surface(regression("y ~ a*exp(b*x)", "'odr'"), points(x, y));
  surface.check({surface.pilot[0], surface.pilot[1]}, [&](const Column& at) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      sum += slow_distance([&](double t) { return at[0] * std::exp(at[1] * t); }, x[i], y[i]);
    return sum;
  });
}

TEST_CASE("odr finds the nearest point of a steep curve, and beside a pole") {
  check_strewn(
      "y ~ a*(exp(b*x) - 3)", {1e9, 0.5}, [](double x) { return 1e9 * (std::exp(x / 2) - 3); },
      1e9);
  check_strewn(
      "y ~ a/(x - b)", {0.2, 1.7}, [](double x) { return 0.2 / (x - 1.7); }, 5);
  check_strewn(
      "y ~ a/(x - b)^2", {0.01, 1.7}, [](double x) { return 0.01 / std::pow(x - 1.7, 2); }, 5);
}

TEST_CASE("odr finds the nearest point at an end or a kink of the curve") {
  check_strewn(
      "y ~ a*sqrt(x) + b", {2, 0.5}, [](double x) { return 2 * std::sqrt(x) + 0.5; }, 5);
  check_strewn(
      "y ~ a*x^b", {2, 1.5}, [](double x) { return 2 * std::pow(x, 1.5); }, 5);
  check_strewn(
      "y ~ a*log(x) + b", {1, 2}, [](double x) { return std::log(x) + 2; }, 8);
  // A corner that moves is located less finely, so its differences need a longer step.
  check_strewn(
      "y ~ a*sqrt(x - b) + c", {2, 0.7, 1}, [](double x) { return 2 * std::sqrt(x - 0.7) + 1; }, 5,
      1e-6);
  check_strewn(
      "y ~ a*abs(x - b) + c", {2, 1.7, 1}, [](double x) { return 2 * std::abs(x - 1.7) + 1; }, 5,
      1e-6);
}

TEST_CASE("odr follows a logarithm down its asymptote") {
  Surface surface(regression("y ~ a*log(x)", "'odr'"), points({1, 1, 2}, {0, -5000, -900}));
  CHECK(surface.value_at({1}) == near(1 + 4));
}

TEST_CASE("odr takes several predictors, each with its sigma, and counts") {
  RandomStream random(2);
  const auto between = [&](double from, double to) {
    return generate(9, [&](std::size_t) { return from + (to - from) * random.uniform(); });
  };
  const Column u = between(-1, 1);
  const Column v = between(-1, 1);
  const Column y = between(-1, 3);
  const Column su = between(0.5, 1);
  const Column sy = between(0.5, 1);
  const Column n = generate(9, [](std::size_t row) { return static_cast<double>(row % 3 + 1); });
  Surface surface(
      regression("y ~ a*u^2 + exp(b*v) + c*u*v", "'odr'",
                 "data = { sigma = 'sy', sigma_x.u = 'su', count = 'n', file = 'memory' }"),
      Table().add("u", u).add("v", v).add("y", y).add("su", su).add("sy", sy).add("n", n));
  surface.check({2, 0.8, 0.5}, [&](const Column& p) {
    double sum = 0;
    for (std::size_t row = 0; row < 9; ++row) {
      const auto along_v = [&](double s) {
        const auto distance = [&](double t) {
          const double height = p[0] * s * s + std::exp(p[1] * t) + p[2] * s * t;
          return std::pow((s - u[row]) / su[row], 2) + std::pow(t - v[row], 2) +
                 std::pow((height - y[row]) / sy[row], 2);
        };
        return least_of(distance, -4, 4, 20);
      };
      sum += n[row] * least_of(along_v, -3, 3, 30);
    }
    return sum;
  });
}

TEST_CASE("odr of a straight line is Deming's regression, in any units") {
  constexpr std::size_t rows = 300;
  constexpr double sigma_x = 0.5;
  for (const double unit : {1e-9, 1.0, 1e9}) {
    CAPTURE(unit);
    RandomStream random(3);
    const double sigma_y = 0.8 * unit;
    const Column truth = generate(rows, [&](std::size_t) { return 10 * random.uniform(); });
    const Column x =
        generate(rows, [&](auto row) { return truth[row] + sigma_x * standard_normal(random); });
    const Column y = generate(rows, [&](auto row) {
      return unit * (1 + 2 * truth[row]) + sigma_y * standard_normal(random);
    });
    const auto mean = [&](const Column& a, const Column& b) {
      double sum = 0;
      for (std::size_t row = 0; row < rows; ++row) sum += a[row] * b[row] / rows;
      return sum;
    };
    const Column ones(rows, 1);
    const auto covariance = [&](const Column& a, const Column& b) {
      return mean(a, b) - mean(a, ones) * mean(b, ones);
    };
    const double ratio = sigma_y / sigma_x;
    const double excess = covariance(y, y) - ratio * ratio * covariance(x, x);
    const double slope =
        (excess + std::hypot(excess, 2 * ratio * covariance(x, y))) / (2 * covariance(x, y));

    const Fit fit =
        fit_one(regression("y ~ a + b*x", "'odr'", "data.sigma = 'sy'\ndata.sigma_x.x = 'sx'"),
                points(x, y).add("sx", Column(rows, sigma_x)).add("sy", Column(rows, sigma_y)));
    CHECK(fit.status == Status::converged);
    CHECK(fit["b"].estimate == near(slope, 1e-9));
    CHECK(fit["a"].estimate == near(mean(y, ones) - slope * mean(x, ones), 1e-8));
    const double vertical =
        covariance(y, y) - 2 * slope * covariance(x, y) + slope * slope * covariance(x, x);
    CHECK(fit.objective ==
          near(rows * vertical / std::pow(std::hypot(sigma_y, slope * sigma_x), 2)));
    CHECK(fit.orthogonal_error == fit.objective);
    CHECK(std::isnan(fit["b"].std_error));
  }
}

TEST_CASE("odr descends from the plan's starts, where least squares runs away") {
  const Table simulated =
      points({0.582, 0.957, 2.927, 3.203, 6.536, 7.333, 8.269, 8.683},
             {100.111, 36.972, 17.051, 9.704, 7.232, 5.393, 3.349, 2.784})
          .add("sx", Column{0.436, 0.591, 0.509, 0.459, 0.598, 0.313, 0.600, 0.679})
          .add("sy", Column{0.266, 0.146, 0.184, 0.389, 0.293, 0.339, 0.346, 0.225});
  const std::string more =
      "data = { sigma = 'sy', sigma_x.x = 'sx', file = 'memory' }\n"
      "parameters = { a.start = 137, b.start = 0.8, c.start = 1.5 }";
  const std::string formula = "y ~ a/(1 + (x/b)^c)";
  CHECK(fit_one(regression(formula, "'ml'", more), simulated).status == Status::unbounded);
  const Fit fit = fit_one(regression(formula, "'odr'", more), simulated);
  CHECK(fit.status == Status::converged);
  CHECK(fit.objective == near(18.016, 1e-3));  // by ODRPACK
}

TEST_CASE("any regression gives its orthogonal error on request") {
  RandomStream random(4);
  const Column x = generate(30, [&](std::size_t) { return 5 * random.uniform(); });
  const Column y = generate(30, [&](auto row) { return 9 + 2 * x[row] + standard_normal(random); });
  const std::string asks = "inference.orthogonal_error = true\n";
  const std::string student = "model.distribution = 'student'\nparameters.df.fixed = 4";
  for (const std::string& plan :
       {regression("y ~ a + b*x", "'ml'", asks), regression("y ~ a + b*x", "'oml'", asks),
        regression("y ~ a + b*x", "'ml'", asks + "parameters.a.fixed = 8"),
        regression("y ~ a + b*x", "'ml'", asks + student)}) {
    const Fit fit = fit_one(plan, points(x, y));
    const double slope = fit["b"].estimate;
    double expected = 0;
    for (std::size_t row = 0; row < x.size(); ++row)
      expected += std::pow(y[row] - fit["a"].estimate - slope * x[row], 2) / (1 + slope * slope);
    CHECK(fit.orthogonal_error == near(expected, 1e-11));
  }
  CHECK(std::isnan(fit_one(regression("y ~ a + b*x", "'ml'"), points(x, y)).orthogonal_error));

  const auto mistake = [&](const std::string& estimator, const std::string& more) {
    return mistake_in(regression("y ~ a + b*x", estimator, more), points(x, y).add("g", x));
  };
  CHECK(says(mistake("'ml'", asks + "model.distribution = 'weibull'"), "not the location"));
  CHECK(says(mistake("'ml'", asks + "data.resolution = 0.1"), "not points"));
  CHECK(says(mistake("'ml'", asks + "parameters.a.per = 'g'"), "'per'"));
  CHECK(says(mistake("'odr'", "parameters.a.per = 'g'"), "'per'"));
  CHECK(says(mistake_in(asks + "model.distribution = 'normal'", table_of(x)), "no formula"));
}

}  // namespace
}  // namespace nestim::test
