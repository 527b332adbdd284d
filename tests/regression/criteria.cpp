// The search of a curve under other criteria than least squares.
#include <algorithm>

#include "curves.hpp"

namespace nestim::test {
namespace {

const std::string student_errors = "model.distribution = 'student'\n";

Column with_outliers(Column y) {
  y[4] += 300;
  y[17] -= 120;
  y[31] += 200;
  return y;
}

TEST_CASE("a few wild rows do not choose a robust curve") {
  const Column x = grid(45, 0, 10);
  const Fit wave = fit_one(
      student_errors + curve_plan("y ~ a*sin(w*x + p)", "df.fixed = 3"),
      points(x, with_outliers(noisy(x, 0.1, [](double t) { return 2 * std::sin(1.7 * t + 1); }))));
  CHECK(wave.status == Status::converged);
  CHECK(wave.parameters[0].estimate == near(2, 0.05));
  CHECK(wave.parameters[1].estimate == near(1.7, 0.01));

  const Fit decay = fit_one(
      student_errors + curve_plan("y ~ a*exp(-k*x) + c", "df.fixed = 3"),
      points(x, with_outliers(noisy(x, 0.1, [](double t) { return 9 * std::exp(-t / 2) + 1; }))));
  CHECK(decay.status == Status::converged);
  CHECK(decay.parameters[1].estimate == near(0.5, 0.05));
}

TEST_CASE("nor is a peak spent on one wild row") {
  const Column x = grid(55, 0, 720);
  const auto peak = [](double t, double centre) {
    return 1 / (1 + std::pow((t - centre) / 83, 2));
  };
  for (std::size_t wild = 40; wild < 50; wild += 2) {
    Column y = noisy(x, 0.04, [&](double t) { return peak(t, 277) + 1.1 * peak(t, 472); });
    y[37] -= 1.8;
    y[wild] -= 2.6;
    y[wild + 2] += 1.7;
    const Fit fit = fit_one(
        student_errors +
            curve_plan("y ~ a1/(1 + ((x - m1)/w1)^2) + a2/(1 + ((x - m2)/w2)^2)", "df.fixed = 4"),
        points(x, y));
    CHECK(fit["m1"].estimate + fit["m2"].estimate == near(749, 0.02));
    CHECK(fit["scale"].estimate < 0.07);
  }
}

TEST_CASE("nor does a cluster of distant rows choose a robust line") {
  Column x = grid(40, 0, 10);
  Column y = noisy(x, 0.1, [](double t) { return 1 + 2 * t; });
  for (std::size_t row = 0; row < 5; ++row) {
    x[row] += 40;
    y[row] -= 10;
  }
  const Fit fit = fit_one(student_errors + curve_plan("y ~ a + b*x", "df.fixed = 2"), points(x, y));
  CHECK(fit.status == Status::converged);
  CHECK(fit.parameters[1].estimate == near(2, 0.02));
}

TEST_CASE("a formula for the sd may share the mean's parameters, and needs no starts") {
  const Column x = grid(200, 0, 10);
  const Column noise = noisy(x, 0.02, [](double) { return 1; });
  const Column y = generate(
      x.size(), [&](std::size_t row) { return (9 * std::exp(-x[row] / 2) + 1) * noise[row]; });
  const Fit fit = fit_one(curve_plan("y ~ a*exp(-k*x) + c", "sd.formula = 's*(a*exp(-k*x) + c)^p'"),
                          points(x, y));
  CHECK(fit.status == Status::converged);
  CHECK(fit.parameters[1].estimate == near(0.5, 0.02));
  CHECK(fit.parameters[4].estimate == near(1, 0.2));
}

TEST_CASE("an sd that shrinks to nothing on one row is neither an optimum nor a ridge") {
  const Column x = grid(20, 1, 10);
  const Column noise = noisy(x, 1, [](double) { return 0; });
  // The least noise is on the first row, through which the line can pass.
  const Column y = generate(
      x.size(), [&](std::size_t row) { return x[row] + std::pow(x[row] - 1, 2) * noise[row]; });
  const Fit fit = fit_one(curve_plan("y ~ a + b*x", "sd.formula = 's + q*x'"), points(x, y));
  CHECK((fit.status == Status::not_converged || fit.status == Status::unbounded));
}

TEST_CASE("priors say which of two rates is the faster") {
  const Column x = grid(8, 0.5, 10);
  const Table table = points(
      x, noisy(x, 0.1, [](double t) { return 10 * (std::exp(-0.2 * t) - std::exp(-1.2 * t)); }));
  const std::string priors =
      "fast.prior = {distribution = 'lognormal', meanlog = 0.2, sdlog = 0.5}\n"
      "slow.prior = {distribution = 'lognormal', meanlog = -1.6, sdlog = 0.5}\n";
  for (const auto& [formula, place] : {std::pair{"y ~ a*(exp(-fast*x) - exp(-slow*x))", 1},
                                       {"y ~ a*(exp(-slow*x) - exp(-fast*x))", 2}}) {
    const Fit fit = fit_one("strategy.estimator = 'map'\n" + curve_plan(formula, priors), table);
    CHECK(fit.status == Status::converged);
    CHECK(fit.parameters[place].estimate == near(1.2, 0.1));
  }
}

TEST_CASE("an orthogonal line has the best of all slopes") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const auto sigma = [&](std::size_t) { return std::pow(10, 2 * random.uniform() - 1); };
    const Column sx = generate(7, sigma);
    const Column sy = generate(7, sigma);
    const Column x =
        generate(7, [&](auto i) { return double(i) + 2 * sx[i] * standard_normal(random); });
    const Column y =
        generate(7, [&](auto i) { return double(i) + 2 * sy[i] * standard_normal(random); });
    // York's sum, with the best intercept for each slope.
    double least = infinity;
    for (const double angle : grid(2000, -1.57, 1.57)) {
      const double slope = std::tan(angle);
      std::array<double, 3> moments{};
      for (std::size_t i = 0; i < x.size(); ++i)
        for (std::size_t power = 0; power < moments.size(); ++power)
          moments[power] += std::pow(y[i] - slope * x[i], power) /
                            (sy[i] * sy[i] + slope * slope * sx[i] * sx[i]);
      least = std::min(least, moments[2] - moments[1] * moments[1] / moments[0]);
    }
    const Fit fit =
        fit_one("data.sigma = 'sy'\ndata.sigma_x.x = 'sx'\nstrategy.estimator = 'odr'\n" +
                    curve_plan("y ~ a + b*x"),
                points(x, y).add("sx", sx).add("sy", sy));
    CHECK(fit.status == Status::converged);
    CHECK(fit.objective == near(least, 1e-3));
  }
}

}  // namespace
}  // namespace nestim::test
