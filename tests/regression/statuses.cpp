#include <fmt/format.h>

#include "curves.hpp"

namespace nestim::test {
namespace {

TEST_CASE("redundant parameters are named, and no others") {
  const Column x = grid(30, 0, 8);
  const Table table =
      points(x, noisy(x, 0.02, [](double t) { return 3 * std::exp(-0.6 * t) + 1; }));
  const double least = fit_one(curve_plan("y ~ a*exp(-k*x)+c"), table).rss;
  for (const auto& [formula, names] : {std::pair{"y ~ a*b*exp(-k*x)+c", "a and b trade off"},
                                       {"y ~ a*exp(b-k*x)+c", "a and b trade off"},
                                       {"y ~ a*exp(-k*(x-m))+c", "a and m trade off"},
                                       {"y ~ a*exp(-k*x/t)+c", "k and t trade off"},
                                       {"y ~ a*exp(-k*x)+c+d", "c and d trade off"}}) {
    CAPTURE(std::string(formula));
    const Fit fit = fit_one(curve_plan(formula), table);
    CAPTURE(fit.message);
    CHECK(fit.status == Status::not_identified);
    CHECK(fit.message.starts_with(names));
    CHECK(fit.rss == near(least));
  }
}

TEST_CASE("a ridge is a ridge far from the origin too") {
  const Column x = grid(30, 1990, 2019);
  const Table table =
      points(x, noisy(x, 0.02, [](double t) { return std::exp(0.1 * (t - 2000)); }));
  for (const char* formula : {"y ~ a*exp(k*(x-m))", "y ~ a*exp(b+k*x)"})
    CHECK(fit_one(curve_plan(formula), table).status == Status::not_identified);
}

TEST_CASE("a logistic has no optimum on growth that does not slow") {
  const Column x = grid(20, 0, 10);
  const Column y = noisy(x, 0.01, [](double t) { return std::exp(0.3 * t + 0.005 * t * t); });
  CHECK(fit_one(curve_plan("y ~ a/(1+exp(-k*(x-m)))"), points(x, y)).status == Status::unbounded);
}

TEST_CASE("a limit is recognised also where rounding has taken the curve's digits") {
  const Column x = grid(12, 1, 12);
  for (int step = 0; step < 100; ++step) {
    const double bend = 0.01 + 1e-4 * step;
    const Column y = noisy(x, 0.01, [&](double t) { return 2 * t + bend * t * t; });
    CHECK(fit_one(curve_plan("y ~ v*(1-exp(-x/k))", "k.lower = 0"), points(x, y)).status ==
          Status::unbounded);
  }
}

TEST_CASE("a saturating curve has no optimum on a straight line") {
  const Column x = grid(12, 1, 12);
  // Residuals with no trend and no curvature, or one that the bound forbids.
  const Column straight = noisy(x, 0, [](double t) { return 2 * t; });
  const Column convex = noisy(x, 0.01, [](double t) { return 2 * t + 0.01 * t * t; });
  for (const char* formula : {"y ~ v*x/(k+x)", "y ~ v*(1-exp(-x/k))"}) {
    CAPTURE(std::string(formula));
    CHECK(fit_one(curve_plan(formula, "k.lower = 0"), points(x, convex)).status ==
          Status::unbounded);
    CHECK(fit_one(curve_plan(formula), points(x, straight)).status == Status::unbounded);
  }
}

TEST_CASE("a limit that fits exactly is no optimum") {
  const Column x = grid(20, 1, 20);
  const Table step = points(x, noisy(x, 0, [](double t) { return t > 9.5 ? 3.0 : 0.0; }));
  for (const char* formula :
       {"y ~ a/(1+exp(-k*(x-m)))", "y ~ a/(1+exp((m-x)/s))+c", "y ~ a*tanh((x-m)/s)+c",
        "y ~ 3/(1+exp(b-k*x))", "y ~ a/(1+(m/x)^h)"}) {
    CAPTURE(std::string(formula));
    CHECK(fit_one(curve_plan(formula), step).status == Status::unbounded);
    CHECK(fit_one(curve_plan(formula, "sd.fixed = 0.1"), step).status == Status::unbounded);
  }
  const Table line = points(x, noisy(x, 0, [](double t) { return 2 * t + 1; }));
  for (const char* formula : {"y ~ a*exp(k*x)+c", "y ~ a*exp(-x/t)+c", "y ~ a*log(x+b)+c"}) {
    CAPTURE(std::string(formula));
    CHECK(fit_one(curve_plan(formula), line).status == Status::unbounded);
  }
}

TEST_CASE("a step with one noisy row on its flank is a limit, however the slope is written") {
  const Table table =
      points(grid(6, 0, 10), {9.214768846392218, 1.636682857658923, 2.117761292728347,
                              52.72291384651661, 103.04612376688006, 104.74112823763707});
  for (const char* formula : {"y ~ a + b/(1+exp(k*(m-x)))", "y ~ a + b/(1+exp((m-x)/s))"}) {
    CAPTURE(std::string(formula));
    CHECK(fit_one(curve_plan(formula), table).status == Status::unbounded);
  }
}

TEST_CASE("under other errors too, a saturated curve is no optimum") {
  // The second row is below the level, and only the seventh is on the flank.
  const Column x = grid(11, 0, 10);
  const Table spike = points(x, {71, 7.5, 11.2, 9.1, 12.4, 8.8, 10.9, 9.6, 11.8, 8.3, 10.4});
  const Table step = points(x, {4.1, 6.3, 3.8, 5.9, 6.6, 2.7, 41, 103.2, 98.1, 101.4, 97.6});
  for (const auto& [formula, table] : {std::pair{"y ~ a + b*exp(-x/s)", spike},
                                       {"y ~ a + b*exp(-k*x)", spike},
                                       {"y ~ a + b/(1+exp(k*(m-x)))", step},
                                       {"y ~ a + b/(1+exp((m-x)/s))", step}}) {
    CAPTURE(std::string(formula));
    const std::string plan =
        "model.distribution = 'student'\n" + curve_plan(formula, "df.fixed = 30");
    CHECK_FALSE(is_optimum(fit_one(plan, table).status));
  }
}

TEST_CASE("a time constant finds the optimum of its rate, past a plateau or through infinity") {
  const auto check = [](const std::string& curve, const Column& y) {
    const Table table = points(grid(y.size(), 0, 10), y);
    const Fit rate = fit_one(curve_plan(curve + "exp(-k*x)"), table);
    const Fit time = fit_one(curve_plan(curve + "exp(-x/s)"), table);
    CHECK(rate.status == Status::converged);
    CHECK(time.status == Status::converged);
    CHECK(time.rss == near(rate.rss));
  };
  check("y ~ a + b*",
        {73.9, 20.8, 5.4, 12.3, 8.4, 4.6, 9.2, 4.8, 12.5, 7.4, 25.4, 11.6, 8.3, 14.4, 6.2, 9.9});
  check("y ~ a + b*", {72.138, 20.6, 21.526, 8.126, 4.689, 10.967});
  check("y ~ b*x*", {6.48, 6.43, 15.14, 18.78, 26.36, 29.63, 34.07, 40.84, 47.91, 58.76, 62.76});
}

TEST_CASE("a start far too high does not lead to the rounding errors beside 0") {
  const Table table =
      points(grid(16, 0, 10),
             {1.4121355778668803, 8.750785663769888, 15.5065777125851, 17.019832967171418,
              18.92318026700424, 19.32147941670966, 14.56976351765808, 34.92407475048647,
              23.545337872968727, 28.30751507080847, 28.765440756424482, 44.24841053275695,
              50.35672542117939, 44.309034592650974, 65.78068816113107, 34.60467563796479});
  const std::string formula = "y ~ b*(1-exp(-k*x))";
  const Fit fit = fit_one(curve_plan(formula, "b.start = 50\nk.start = 3.333333"), table);
  CHECK(fit.status == Status::converged);
  CHECK(fit.rss == near(fit_one(curve_plan(formula), table).rss));
}

TEST_CASE("a term that exact data do not need is a ridge, not a limit") {
  const Column x = grid(20, 0, 8);
  const Table table = points(x, noisy(x, 0, [](double t) { return 3 * std::exp(-0.5 * t); }));
  for (int seed = 1; seed <= 8; ++seed) {
    const std::string plan = curve_plan("y ~ a*exp(-k*x)+b*exp(-m*x)");
    CHECK(fit_one(fmt::format("inference.seed = {}\n{}", seed, plan), table).status ==
          Status::not_identified);
  }
}

TEST_CASE("an optimum that no double can hold is not called a limit") {
  const Column x = grid(21, 2000, 2020);
  for (const double rate : {-1.0, -0.4, 0.4, 1.0}) {
    CAPTURE(rate);
    const Column y = noisy(x, 0.1, [=](double year) { return std::exp(rate * (year - 2010)); });
    const Fit fit = fit_one(curve_plan("y ~ a*exp(b*x)"), points(x, y));
    CHECK(fit.status == Status::not_converged);
    CHECK(says(fit.message, "year - 2000"));
    CHECK_FALSE(says(fit.message, "not finite"));
  }
}

TEST_CASE("data that the curve goes through converge") {
  const Column x = grid(20, 0, 8);
  const Column y = noisy(x, 0, [](double t) { return 3 * std::exp(-0.5 * t); });
  for (const char* formula : {"y ~ a*exp(-k*x)", "y ~ a*exp(-k*x)+c", "y ~ exp(b-k*x)"}) {
    CAPTURE(std::string(formula));
    const Fit fit = fit_one(curve_plan(formula), points(x, y));
    CHECK(fit.status == Status::converged);
    CHECK(fit["k"].estimate == near(0.5, 1e-12));
  }
}

TEST_CASE("a bound holds a linear coefficient or a nonlinear one") {
  const Column x = grid(30, 0, 8);
  const Table table =
      points(x, noisy(x, 0.02, [](double t) { return 3 * std::exp(-0.6 * t) - 0.1; }));
  for (const auto& [bound, fixed] :
       {std::pair{"c.lower = 0", "c.fixed = 0"}, {"k.upper = 0.4", "k.fixed = 0.4"}}) {
    const Fit fit = fit_one(curve_plan("y ~ a*exp(-k*x)+c", bound), table);
    CHECK(fit.status == Status::at_bound);
    CHECK(fit.rss == near(fit_one(curve_plan("y ~ a*exp(-k*x)+c", fixed), table).rss));
  }
}

}  // namespace
}  // namespace nestim::test
