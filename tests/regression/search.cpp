#include "curves.hpp"
#include "lab_models.hpp"

namespace nestim::test {
namespace {

const std::string two_decays = "y ~ a*exp(-k*x)+b*exp(-m*x)";

Table decays() {
  const Column x = grid(60, 0, 20);
  return points(
      x, noisy(x, 0.01, [](double t) { return 5 * std::exp(-2 * t) + 2 * std::exp(-0.2 * t); }));
}

double peak(double x, double centre) { return 4 * std::exp(-std::pow((x - centre) / 2, 2)); }

TEST_CASE("without starts and in odd units, common curves fit as well as from the truth") {
  std::uint64_t seed = 0;
  for (const LabModel& model : lab_models()) {
    CAPTURE(std::string(model.formula));
    Experiment experiment = simulate(model, ++seed);
    const Fit from_truth = fit_one(experiment.plan + experiment.starts, experiment.table());
    const double growth = disguise(experiment, model, seed);
    const Fit fit = fit_one(experiment.plan, experiment.table());
    CHECK(fit.status == Status::converged);
    CHECK(fit.rss < from_truth.rss * growth * (1 + 1e-6));
  }
}

TEST_CASE("good starts cost one descent") {
  const Fit fit = fit_one(curve_plan(two_decays, "k.start = 1\nm.start = 0.1"), decays());
  CHECK(fit.status == Status::converged);
  CHECK(fit.evaluations < 20);
}

TEST_CASE("terms keep the order of their starts, and without starts ascend") {
  for (const char* starts : {"k.start = 50\nm.start = 40", "k.start = 3", "m.start = 0.1",
                             "k.start = -1e4\nm.start = -2e4"}) {
    CAPTURE(std::string(starts));
    CHECK(fit_one(curve_plan(two_decays, starts), decays())["k"].estimate == near(2, 0.02));
  }
  for (const char* starts : {"", "k.start = 40\nm.start = 50"})
    CHECK(fit_one(curve_plan(two_decays, starts), decays())["k"].estimate == near(0.2, 0.02));
}

TEST_CASE("signs are those of the starts, or else positive") {
  const Column x = grid(80, 0, 40);
  const Table table = points(x, noisy(x, 0.05, [](double t) { return peak(t, 22); }));
  const std::string formula = "y ~ a/s*exp(-((x-m)/s)^2)";
  CHECK(fit_one(curve_plan(formula), table)["s"].estimate == near(2, 0.02));
  CHECK(fit_one(curve_plan(formula, "s.start = -1"), table)["s"].estimate == near(-2, 0.02));
}

TEST_CASE("a wave has a positive amplitude and frequency, and a phase within half a turn") {
  const Column x = grid(100, 0, 40);
  const Table table = points(x, noisy(x, 0.05, [](double t) { return 2 * std::sin(3 * t - 2.5); }));
  for (int seed = 1; seed <= 8; ++seed) {
    const Fit fit =
        fit_one(fmt::format("inference.seed = {}\n", seed) + curve_plan("y ~ a*sin(w*x+p)"), table);
    CHECK(fit["a"].estimate == near(2, 0.02));
    CHECK(fit["w"].estimate == near(3, 0.02));
    CHECK(fit["p"].estimate == near(-2.5, 0.02));
  }
}

TEST_CASE("a start for one parameter, or a bound, chooses among optima") {
  const Column x = grid(200, 0, 100);
  const Table table =
      points(x, noisy(x, 0.05, [](double t) { return peak(t, 20) + peak(t, 70) / 2; }));
  const auto centre = [&](const char* settings) {
    return fit_one(curve_plan("y ~ a*exp(-((x-m)/s)^2)", settings), table)["m"].estimate;
  };
  CHECK(centre("") == near(20, 0.01));
  CHECK(centre("m.start = 69") == near(70, 0.01));
  CHECK(centre("m.lower = 50\na.lower = 0") == near(70, 0.01));
  CHECK(centre("a.fixed = 2\ns.fixed = 2\nm = { lower = 40, upper = 100 }") == near(70, 0.01));
  CHECK(centre("m.start = 1e4\ns.start = 1") == near(20, 0.01));
}

TEST_CASE("each level finds its own peak, among few rows and many") {
  for (const std::size_t rows : {400, 8000}) {
    const Column x = grid(rows, 0, 100);
    const Column level =
        generate(rows, [](std::size_t row) { return static_cast<double>(row % 4); });
    Column y = noisy(x, 0.1, [](double) { return 1.0; });
    Factor labels{.levels = {"0", "1", "2", "3"}};
    for (std::size_t row = 0; row < rows; ++row) {
      y[row] += peak(x[row], 15 + 22 * level[row]);
      labels.codes.push_back(row % 4);
    }
    const Fit fit = fit_one(curve_plan("y ~ a*exp(-((x-m)/s)^2)+c", "m.per = 'g'"),
                            points(x, y).add("g", labels));
    CHECK(fit.status == Status::converged);
    for (int i = 0; i < 4; ++i)
      CHECK(fit[fmt::format("m[{}]", i)].estimate == near(15 + 22 * i, 0.01));
  }
}

TEST_CASE("a rate in calendar years fits as well as one from the first year") {
  const Column x = grid(21, 2000, 2020);
  for (const double rate : {-0.3, -0.2, 0.2, 0.3}) {
    CAPTURE(rate);
    const Table table =
        points(x, noisy(x, 0.1, [=](double year) { return 5 * std::exp(rate * (year - 2010)); }));
    const Fit centred = fit_one(curve_plan("y ~ a*exp(b*(x-2010))"), table);
    const Fit raw =
        fit_one(curve_plan("y ~ a*exp(b*x)", "[inference.derived]\nmid = 'a*exp(b*2010)'"), table);
    CHECK(raw.status == Status::converged);
    CHECK(raw["b"].estimate == near(centred["b"].estimate));
    CHECK(raw["b"].std_error == near(centred["b"].std_error, 1e-5));
    CHECK(raw["mid"].std_error == near(centred["a"].std_error, 1e-4));
  }
}

TEST_CASE("the order of many rows does not change which are explored") {
  // Noise alone has many optima of about the same depth.
  Column x = grid(20'000, 0, 100);
  Column y = noisy(x, 1, [](double) { return 0.0; });
  const std::string plan = curve_plan("y ~ a*exp(-(x-m)^2)");
  const Fit forward = fit_one(plan, points(x, y));
  std::ranges::rotate(x, x.begin() + 7777);
  std::ranges::rotate(y, y.begin() + 7777);
  CHECK(fit_one(plan, points(x, y))["m"].estimate == near(forward["m"].estimate));
}

TEST_CASE("many copies of a few rows are all explored") {
  const Column x = generate(30'000, [](std::size_t row) { return static_cast<double>(row % 12); });
  const Column y =
      generate(x.size(), [&](std::size_t row) { return std::round(25 * peak(x[row], 7)); });
  CHECK(fit_one(curve_plan("y ~ a*exp(-((x-m)/s)^2)"), points(x, y))["m"].estimate ==
        near(7, 1e-4));
}

TEST_CASE("an amplitude may be written as a divisor or an exponent, in any units") {
  const Column x = grid(60, 1, 60);
  const Table table = points(
      x, noisy(x, 1e4, [](double t) { return 1e8 + 1e6 * (std::cos(0.7 * t) + 3 * t / (9 + t)); }));
  const double least = fit_one(curve_plan("y ~ a*cos(w*x)+v*x/(k+x)+c"), table).rss;
  for (const char* formula :
       {"y ~ exp(a)*cos(w*x)+exp(v)*x/(k+x)+c", "y ~ c-cos(w*x)/a+x/(v*(k+x))"})
    CHECK(fit_one(curve_plan(formula), table).rss == near(least));
}

TEST_CASE("a logistic fits in either form where its exponential overflows") {
  Column x = grid(20, 0, 19);
  x.push_back(1000);
  const Table table =
      points(x, noisy(x, 0.03, [](double t) { return 3 / (1 + std::exp(20 - 2 * t)); }));
  const double least = fit_one(curve_plan("y ~ a/(1+exp(-b-k*x))"), table).rss;
  for (const char* formula :
       {"y ~ a*exp(b+k*x)/(1+exp(b+k*x))", "y ~ a*(exp(k*(x-m))/(exp(k*(x-m))+1))"})
    CHECK(fit_one(curve_plan(formula), table).rss == near(least));
}

TEST_CASE("a plain curve needs few evaluations without starts") {
  const Column x = grid(30, 0, 10);
  const Column y = noisy(x, 0.05, [](double t) { return 3 * std::exp(-0.5 * t) + 1; });
  CHECK(fit_one(curve_plan("y ~ a*exp(-k*x)+c"), points(x, y)).evaluations < 70);
}

TEST_CASE("a clear sigmoid is not searched for twice") {
  const Column x = grid(11, -9, -4);
  const Table table =
      points(x, noisy(x, 2, [](double t) { return 5 + 95 / (1 + std::exp(2.3 * (t + 6.4))); }));
  const std::string formula = "y ~ b + (t - b)/(1 + exp(h*(x - m)))";
  const Fit fit = fit_one(curve_plan(formula), table);
  CHECK(fit.evaluations < 60);
  CHECK(fit.rss == near(fit_one(curve_plan(formula, "h.start = 2\nm.start = -6"), table).rss));
}

TEST_CASE("a skewed sigmoid beats its mirror image, on however few rows") {
  const std::string formula = "y ~ a*exp(-exp(-k*(x - m))) + c";
  for (const double k : {0.3, -0.3})
    for (const std::size_t rows : {7, 9, 12, 20})
      for (const double m : {10.0, 22.0, 33.0}) {
        CAPTURE(k);
        CAPTURE(rows);
        CAPTURE(m);
        const Column x = grid(rows, 0, 45);
        const Table table = points(
            x, noisy(x, 1, [=](double t) { return 100 * std::exp(-std::exp(-k * (t - m))); }));
        const std::string truth =
            "k.start = " + std::to_string(k) + "\nm.start = " + std::to_string(m);
        CHECK(fit_one(curve_plan(formula), table).rss <
              (1 + 1e-6) * fit_one(curve_plan(formula, truth), table).rss);
      }
}

TEST_CASE("resamples that start from the fit end where the plan's starts lead") {
  const auto resampled = [](const std::string& more) {
    return fit_one("model.formula = '" + two_decays +
                       "'\ninference = { intervals = 'bootstrap', resamples = 100 }\n" + more,
                   decays());
  };
  const std::string starts = "parameters = { k.start = 0.1, m.start = 1 }";
  const Fit named = resampled("strategy.minimizer = 'levenberg-marquardt'\n" + starts);
  for (const Fit& fit : {resampled(""), resampled(starts)})
    for (const char* name : {"a", "k", "b", "m"}) {
      CHECK(fit[name].lower == near(named[name].lower, 1e-4));
      CHECK(fit[name].upper == near(named[name].upper, 1e-4));
    }
}

TEST_CASE("the order of the rows does not change the search") {
  Experiment experiment = simulate(lab_models()[13], 1);
  const Fit forward = fit_one(experiment.plan, experiment.table());
  std::ranges::reverse(experiment.x);
  std::ranges::reverse(experiment.y);
  const Fit backward = fit_one(experiment.plan, experiment.table());
  for (std::size_t i = 0; i < forward.parameters.size(); ++i)
    CHECK(backward.parameters[i].estimate == near(forward.parameters[i].estimate));
}

TEST_CASE("a wave on a few uneven rows is no alias") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Column x = generate(
        8, [&](std::size_t row) { return std::floor(double(row) / 2) + random.uniform(); });
    const Column y = generate(8, [&](std::size_t row) {
      return 1 + 2 * std::sin(2 * x[row] + double(seed)) + 0.15 * standard_normal(random);
    });
    const Fit fit = fit_one(curve_plan("y ~ a*sin(w*x + p) + c"), points(x, y));
    CHECK(fit.parameters[1].estimate == near(2, 0.2));
  }
}

}  // namespace
}  // namespace nestim::test
