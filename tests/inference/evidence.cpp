// Ends that are hard to find: past a singular value, on a plateau, or beside a mirror image.
#include <algorithm>

#include <fmt/format.h>

#include "samples.hpp"

namespace nestim::test {
namespace {

template <class Curve>
Table noisy(const Column& x, Curve curve, double sd, std::uint64_t seed) {
  RandomStream random(seed);
  return Table().add("x", x).add("y", generate(x.size(), [&](auto row) {
                                   return curve(x[row]) + sd * standard_normal(random);
                                 }));
}

Column steps(std::size_t count, double step) {
  return generate(count, [=](std::size_t row) { return step * static_cast<double>(row); });
}

// Of the least-squares line of y on z.
double rss_of_line(const Column& z, const Column& y) {
  const auto count = static_cast<double>(y.size());
  const double mean_z = std::accumulate(z.begin(), z.end(), 0.0) / count;
  const double mean_y = std::accumulate(y.begin(), y.end(), 0.0) / count;
  double zz = 0;
  double zy = 0;
  double yy = 0;
  for (std::size_t row = 0; row < y.size(); ++row) {
    zz += (z[row] - mean_z) * (z[row] - mean_z);
    zy += (z[row] - mean_z) * (y[row] - mean_y);
    yy += (y[row] - mean_y) * (y[row] - mean_y);
  }
  return yy - zy * zy / zz;
}

TEST_CASE("a rate's profile passes through 0, where the amplitudes diverge") {
  int through_zero = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Column x = steps(13, 0.25);
    const Column y = generate(13, [&](auto row) {
      return 1 + 3 * std::exp(-0.3 * x[row]) + 0.15 * standard_normal(random);
    });
    const Fit fit =
        fit_one("model.formula = 'y ~ c + a*exp(-k*x)'", Table().add("x", x).add("y", y));
    REQUIRE(fit.status == Status::converged);
    for (const double k : {fit["k"].lower, fit["k"].upper}) {
      const Column z = generate(13, [&](auto row) { return std::exp(-k * x[row]); });
      CHECK(rss_of_line(z, y) == near(fit.rss * (1 + t_975 * t_975 / 10), 1e-4));
    }
    through_zero += fit["k"].lower < 0 && fit["k"].upper > 0 ? 1 : 0;
  }
  CHECK(through_zero > 2);
}

TEST_CASE("where a rate can be 0 its amplitudes have no ends, under heavy tails too") {
  int through_zero = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const auto decay = [](double x) { return 1 + 3 * std::exp(-0.3 * x); };
    const Fit fit = fit_one(
        "model = { formula = 'y ~ c + a*exp(-k*x)', distribution = 'student' }\n"
        "parameters.df.fixed = 3",
        noisy(steps(25, 0.125), decay, 0.2, seed));
    if (fit.status != Status::converged || !(fit["k"].lower < 0 && fit["k"].upper > 0)) continue;
    ++through_zero;
    CHECK(fit["c"].lower == -infinity);
    CHECK(fit["c"].upper == infinity);
  }
  CHECK(through_zero > 10);
}

TEST_CASE("a ratio has no ends even if its estimate is next to the pole") {
  const std::string plan = "model.formula = 'y ~ a + b*x'\n";
  const Table table = noisy(
      steps(12, 1), [](double x) { return 5 + 2 * x; }, 1, 3);
  const Estimate slope = fit_one(plan, table)["b"];
  for (const double errors : {-1.0, -0.01, -0.001, 0.001, 0.01, 1.0}) {
    CAPTURE(errors);
    const double pole = slope.estimate + errors * slope.std_error;
    const Fit fit = fit_one(plan + fmt::format("inference.derived.r = 'a/(b - {})'", pole), table);
    CHECK(fit["r"].lower == -infinity);
    CHECK(fit["r"].upper == infinity);
  }
}

TEST_CASE("growth that is still exponential has no midpoint, wherever exp overflows") {
  int open = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Table table = noisy(
        steps(13, 1), [](double x) { return 9000 / (1 + std::exp(0.5 * (19 - x))); }, 4, seed);
    const Fit fit = fit_one("model.formula = 'y ~ L/(1 + exp(k*(m - x)))'", table);
    if (fit.status != Status::converged) continue;
    const double limit = fit_one("model.formula = 'y ~ a*exp(k*x)'", table).rss;
    const bool is_inside = limit < fit.rss * (1 + t_975 * t_975 / 10);
    CHECK((fit["m"].upper == infinity) == is_inside);
    CHECK((fit["L"].upper == infinity) == is_inside);
    open += is_inside ? 1 : 0;
  }
  CHECK(open > 2);
}

TEST_CASE("the profiles of a steep dose-response curve keep its labelling") {
  const Column doses = generate(
      18, [](std::size_t row) { return std::pow(10.0, static_cast<double>(row % 6) - 3); });
  for (const std::string errors : {"", "model.distribution = 'student'\nparameters.df.fixed = 5"}) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      CAPTURE(errors);
      CAPTURE(seed);
      const Fit fit = fit_one(
          fmt::format("model.formula = 'y ~ bottom + (top - bottom)/(1 + (x/ec50)^h)'\n{}", errors),
          noisy(
              doses, [](double x) { return 100 / (1 + std::pow(x / 0.15, 1.8)); }, 4, seed));
      if (fit.status != Status::converged) continue;
      CHECK(fit["h"].lower > 0.5);
      CHECK(fit["bottom"].upper < 15);
      CHECK(fit["top"].lower > 85);
      CHECK(fit["ec50"].upper < 1.001);
    }
  }
}

TEST_CASE("two time constants that can merge do not pass each other") {
  int merging = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Table table = noisy(
        steps(14, 2), [](double x) { return 5 * std::exp(-x / 3) - 8 * std::exp(-x / 9); }, 0.15,
        seed);
    const Fit fit = fit_one("model.formula = 'y ~ a1*exp(-x/t1) + a2*exp(-x/t2)'", table);
    if (fit.status != Status::converged) continue;
    CHECK(fit["a1"].lower > 0);
    CHECK(fit["a2"].upper < 0);
    if (fit["a1"].upper < infinity) continue;
    // The end is then where the curve that they tend to meets the contour.
    ++merging;
    const Fit merged =
        fit_one(fmt::format("model.formula = 'y ~ (a + b*x)*exp(-x/{})'", fit["t1"].upper), table);
    CHECK(merged.rss == near(fit.rss * (1 + t_975 * t_975 / 10), 5e-3));
  }
  CHECK(merging > 1);
}

TEST_CASE("survival just below the fitted shift is as uncertain as the shift") {
  const Column x = weibull_sample(40, 2.5, 3);
  const Fit plain = fit_one(plan_for("shifted-weibull"), table_of(x));
  const auto survival_at = [&](double time) {
    return fit_one(
        plan_for("shifted-weibull") + fmt::format("inference.derived.s = 'survival({})'", time),
        table_of(x))["s"];
  };
  const Estimate& shift = plain["shift"];
  const Estimate near_estimate = survival_at(shift.estimate - 1e-6);
  CHECK(near_estimate.estimate == 1);
  CHECK(near_estimate.upper == 1);
  // Just above it the estimate is not flat, and an ordinary trace finds the end.
  CHECK(near_estimate.lower == near(survival_at(shift.estimate + 0.01).lower, 1e-4));
  CHECK(near_estimate.lower < 0.999);
  CHECK(survival_at(shift.lower - 1).lower == 1);
}

TEST_CASE("a better optimum that a profile meets is adopted, unless the plan names the minimizer") {
  // Half of (p^2 - 1)^2 + (p - 1)^2 / 4 is least at 1, and has a second minimum beyond a low hump.
  const std::string plan =
      "model.formula = 'y ~ u*p^2 + v*p'\ndata.sigma = 's'\nparameters.p.start = -1\n";
  const Table table =
      Table().add("u", {1, 0}).add("v", {0, 0.5}).add("y", {1, 0.5}).add("s", {1, 1});
  const Fit adopted = fit_one(plan, table);
  CHECK(adopted["p"].estimate == near(1));
  CHECK(adopted.message.empty());
  const Fit kept = fit_one(plan + "strategy.minimizer = 'newton'", table);
  CHECK(kept["p"].estimate == near(-(2 + std::sqrt(2)) / 4, 1e-4));
  CHECK(says(kept.message, "only local"));
}

TEST_CASE("groups and resamples keep one labelling") {
  SUBCASE("of rates that a volume makes up for") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const Fit fit = fit_one(
          "model.formula = 'y ~ ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))'",
          noisy(
              steps(14, 0.8),
              [](double x) { return 3 * (std::exp(-0.1 * x) - std::exp(-1.5 * x)); }, 0.05, seed));
      CHECK(std::min(fit["ka"].estimate, fit["ke"].estimate) == near(0.1, 0.2));
      CHECK(fit["ka"].estimate < fit["ke"].estimate);
    }
  }
  const std::string bootstrap = "inference = { intervals = 'bootstrap', resamples = 200 }\n";
  const auto check_like_profile = [&](const std::string& model, const Table& table,
                                      const char* name) {
    const Estimate profile = fit_one(model, table)[name];
    const Estimate resampled = fit_one(model + bootstrap, table)[name];
    const double width = profile.upper - profile.lower;
    CHECK(std::abs(resampled.lower - profile.lower) < width / 4);
    CHECK(std::abs(resampled.upper - profile.upper) < width / 4);
  };
  SUBCASE("of a phase next to pi") {
    check_like_profile("model.formula = 'y ~ a*sin(x + p)'\n",
                       noisy(
                           steps(24, 0.5), [](double x) { return 2 * std::sin(x + 3.12); }, 0.4, 1),
                       "p");
  }
  SUBCASE("of two peaks that are alike in width") {
    const auto peaks = [](double x) {
      return 9 / (1 + std::pow((x - 10) / 2, 2)) + 4 / (1 + std::pow((x - 25) / 2, 2));
    };
    check_like_profile(
        "model.formula = 'y ~ a1*w1^2/((x - m1)^2 + w1^2) + a2*w2^2/((x - m2)^2 + w2^2)'\n",
        noisy(steps(36, 1), peaks, 0.2, 1), "m1");
  }
}

}  // namespace
}  // namespace nestim::test
