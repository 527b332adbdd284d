// Intervals against closed forms and against profiles found by brute force.
#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "samples.hpp"

namespace nestim::test {
namespace {

constexpr double rise = z_975 * z_975 / 2;

// By golden section.
double greatest(const std::function<double(double)>& function, double low, double high) {
  for (int step = 0; step < 45; ++step) {
    const double part = (high - low) / (std::numbers::phi * std::numbers::phi);
    if (function(low + part) > function(high - part)) {
      high -= part;
    } else {
      low += part;
    }
  }
  return function((low + high) / 2);
}

double weibull_loglik(const Column& x, double shift, double scale, double shape) {
  double sum = 0;
  for (const double value : x) {
    const double z = (value - shift) / scale;
    sum += std::log(shape / scale) + (shape - 1) * std::log(z) - std::pow(z, shape);
  }
  return sum;
}

double at_best_scale(const Column& x, double shift, double shape) {
  double mean = 0;
  for (const double value : x)
    mean += std::pow(value - shift, shape) / static_cast<double>(x.size());
  return weibull_loglik(x, shift, std::pow(mean, 1 / shape), shape);
}

// The profile log-likelihood has fallen by the chi-square rule at both ends.
void check_ends(const Fit& fit, const char* name, const std::function<double(double)>& profile) {
  INFO(fit[name].name, " from ", fit[name].lower, " to ", fit[name].upper);
  CHECK(fit[name].lower < fit[name].estimate);
  CHECK(fit[name].upper > fit[name].estimate);
  for (const double end : {fit[name].lower, fit[name].upper})
    CHECK(fit.loglik - profile(end) == near(rise, 1e-4));
}

void check_interval(const Estimate& estimate, double lower, double upper, double share = 2e-5) {
  CAPTURE(estimate.name);
  CHECK(std::abs(estimate.lower - lower) < share * (upper - lower));
  CHECK(std::abs(estimate.upper - upper) < share * (upper - lower));
}

TEST_CASE("the profile interval of a normal mean is the closed form") {
  const Line line;
  const Fit fit = fit_one(plan_for("normal"), table_of(line.y));
  const double margin = fit["sd"].estimate * std::sqrt(std::expm1(2 * rise / 12));
  check_interval(fit["mean"], fit["mean"].estimate - margin, fit["mean"].estimate + margin);
}

TEST_CASE("a linear regression gets Student's intervals, and chi-square's for its sd") {
  const Line line;
  for (const std::string kind : {"profile", "wald"}) {
    const Fit fit = fit_one(Line::plan + ("inference.intervals = '" + kind + "'\n") +
                                "inference.derived = { y20 = 'mean', root = '-a/b' }\n"
                                "inference.at.x = 20",
                            line.table());
    const double margin = t_975 * line.sd / std::sqrt(Line::spread_x);
    check_interval(fit["b"], line.slope - margin, line.slope + margin);
    CHECK(fit["y20"].std_error == near(line.error_at(20)));
    check_interval(fit["y20"], line.at(20) - t_975 * line.error_at(20),
                   line.at(20) + t_975 * line.error_at(20));
    check_interval(fit["sd"], std::sqrt(line.rss / 20.483177), std::sqrt(line.rss / 3.2469728));
    // Fieller's theorem: the roots that the data allow are where the band meets zero.
    if (kind == "profile")
      for (const double end : {fit["root"].lower, fit["root"].upper})
        CHECK(std::abs(line.at(end)) == near(t_975 * line.error_at(end), 1e-4));
  }
}

TEST_CASE("a quantile of a linear regression moves its sd too") {
  const Line line;
  const Fit fit =
      fit_one(Line::plan + std::string("inference = { derived.q = 'quantile(0.975)', at.x = 5.5 }"),
              line.table());
  for (const double end : {fit["q"].lower, fit["q"].upper}) {
    const auto loglik = [&](double sd) {
      const double rss = line.rss + 12 * std::pow(end - z_975 * sd - line.at(5.5), 2);
      return -12 * std::log(sd * std::sqrt(2 * std::numbers::pi)) - rss / (2 * sd * sd);
    };
    CHECK(fit.loglik - greatest(loglik, 0.1, 10) == near(6 * std::log1p(t_975 * t_975 / 10), 1e-4));
  }
}

TEST_CASE("profiles of a Weibull and its derived quantities match brute force") {
  const Column x = weibull_sample(15, 1.5, 2, 0);
  const Fit fit = fit_one(plan_for("weibull") + R"([inference.derived]
      b10 = 'quantile(0.1)'
      s = 'survival(150)'
      ratio = 'scale/shape'
      spread = 'quantile(0.9)/quantile(0.1)')",
                          table_of(x));
  const auto over_shape = [&](auto scale_at) {
    return [&x, scale_at](double held) {
      return greatest(
          [&](double shape) { return weibull_loglik(x, 0, scale_at(held, shape), shape); }, 0.3, 6);
    };
  };
  const auto scale_for = [](double at, double survival, double shape) {
    return at / std::pow(-std::log(survival), 1 / shape);
  };
  check_ends(fit, "shape", [&](double shape) { return at_best_scale(x, 0, shape); });
  check_ends(fit, "scale", over_shape([](double scale, double) { return scale; }));
  check_ends(fit, "b10", over_shape([&](double q, double k) { return scale_for(q, 0.9, k); }));
  check_ends(fit, "s", over_shape([&](double s, double k) { return scale_for(150, s, k); }));
  check_ends(fit, "ratio", over_shape([](double ratio, double shape) { return ratio * shape; }));
  const double width = std::log(std::log(0.1) / std::log(0.9));
  check_interval(fit["spread"], std::exp(width / fit["shape"].upper),
                 std::exp(width / fit["shape"].lower));
  CHECK(fit["spread"].std_error == near(fit["spread"].estimate * width * fit["shape"].std_error /
                                            std::pow(fit["shape"].estimate, 2),
                                        1e-6));
}

TEST_CASE("profiles of a shifted Weibull keep its pole out") {
  int open = 0;
  int closed = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    const Column x = weibull_sample(30, 1.7, seed);
    const Fit fit =
        fit_one(plan_for("shifted-weibull") + "inference.derived.copy = 'scale'", table_of(x));
    if (fit.status != Status::converged) continue;
    const double least = std::ranges::min(x);
    const auto drop = [&](double shift) {
      return fit.loglik - greatest([&](double k) { return at_best_scale(x, shift, k); }, 1, 60);
    };
    CHECK(drop(fit["shift"].lower) == near(rise, 1e-4));
    if (fit["shift"].upper < least) {
      ++closed;
      CHECK(drop(fit["shift"].upper) == near(rise, 1e-4));
      CHECK(fit["shape"].lower > 1);
    } else {
      ++open;
      CHECK(drop(least - 1e-9) < rise);
      CHECK(fit["shape"].lower == 0);
      CHECK(says(fit.message, "pole"));
    }
    check_ends(fit, "scale", [&](double scale) {
      const auto at_gap = [&](double logarithm) {
        const double shift = least - std::exp(logarithm);
        return greatest([&](double k) { return weibull_loglik(x, shift, scale, k); }, 1, 60);
      };
      double peak = -20;
      for (int tenths = -30; tenths < 70; ++tenths)
        if (at_gap(tenths / 10.0) > at_gap(peak)) peak = tenths / 10.0;
      return greatest(at_gap, peak - 0.1, peak + 0.1);
    });
    check_interval(fit["copy"], fit["scale"].lower, fit["scale"].upper);
  }
  CHECK(open > 0);
  CHECK(closed > 0);
}

TEST_CASE("an end that does not exist is the bound, the edge of the domain or infinite") {
  const Column x = weibull_sample(15, 1.5, 2, 0);
  const Fit free = fit_one(plan_for("weibull"), table_of(x));
  const double bound = 0.9 * free["shape"].estimate;
  const Fit held =
      fit_one(plan_for("weibull") + fmt::format("parameters.shape.upper = {}\n", bound) +
                  "inference.derived.twice = '2*shape'",
              table_of(x));
  CHECK(held.status == Status::at_bound);
  CHECK(held["shape"].upper == bound);
  CHECK(held.loglik - at_best_scale(x, 0, held["shape"].lower) == near(rise, 1e-4));
  check_interval(held["twice"], 2 * held["shape"].lower, 2 * bound);

  const Fit step = fit_one("model.formula = 'y ~ a*(1 - exp(-b*x))'\ninference.derived.c = '2*b'",
                           Table().add("x", {1, 2, 3, 4, 5}).add("y", {9.2, 10.5, 9.3, 10.6, 9.8}));
  CHECK(step.message.empty());
  CHECK(step["b"].upper == infinity);
  CHECK(step["c"].upper == infinity);
  CHECK(step["c"].lower == near(2 * step["b"].lower, 1e-4));

  const Column shifted = weibull_sample(20, 1, 4);
  const Fit edge = fit_one(plan_for("shifted-exponential"), table_of(shifted));
  const double least = std::ranges::min(shifted);
  // Exactly, (least - shift) / scale exceeds r with probability (1 + r)^-19.
  const double reach = std::pow(0.05, -1.0 / 19) - 1;
  check_interval(edge["shift"], least - edge["scale"].estimate * reach, least);
}

TEST_CASE("a parameter that runs away with the shift has no end either") {
  int open = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    const Fit fit = fit_one(plan_for("shifted-weibull"), table_of(weibull_sample(15, 3.5, seed)));
    if (fit["shift"].lower != -infinity) continue;
    ++open;
    CHECK(fit["scale"].upper == infinity);
    CHECK(fit["shape"].upper == infinity);
    CHECK(!says(fit.message, "could not"));
  }
  CHECK(open > 3);
}

TEST_CASE("fits without an optimum have no intervals") {
  const Fit fit = fit_one(plan_for("shifted-weibull") + "inference.derived.m = 'quantile(0.5)'",
                          table_of(weibull_sample(20, 0.5, 1)));
  CHECK(fit.status == Status::unbounded);
  for (const char* name : {"shift", "scale", "m"}) CHECK(std::isnan(fit[name].lower));
}

TEST_CASE("Wald intervals are on the log scale if positive, and a shift keeps its profile") {
  const Column x = weibull_sample(80, 2, 1);
  const Fits fits =
      fit_all(plan_for("shifted-weibull") + "inference.intervals = 'wald'", table_of(x));
  const Estimate& scale = fits.fits[0]["scale"];
  const double factor = std::exp(z_975 * scale.std_error / scale.estimate);
  check_interval(scale, scale.estimate / factor, scale.estimate * factor);
  const Fit profile = fit_one(plan_for("shifted-weibull"), table_of(x));
  check_interval(fits.fits[0]["shift"], profile["shift"].lower, profile["shift"].upper);
  CHECK(says(fits.notes.at(0), "shift"));
}

TEST_CASE("intervals do not depend on the units") {
  const Column x = weibull_sample(60, 2, 7);
  for (const std::string kind : {"profile", "wald", "bootstrap"}) {
    const std::string plan = plan_for("shifted-weibull") + "strategy = [{ estimator = 'pml' }]\n" +
                             "[inference]\nresamples = 50\nderived.b10 = 'quantile(0.1)'\n" +
                             "intervals = '" + kind + "'";
    const Fit fit = fit_one(plan, table_of(x));
    const Fit tiny = fit_one(plan, table_of(generate(60, [&](auto i) { return 1e-12 * x[i]; })));
    for (const char* name : {"shift", "scale", "b10"})
      check_interval(tiny[name], 1e-12 * fit[name].lower, 1e-12 * fit[name].upper);
  }
}

TEST_CASE("the bootstrap nears Student's interval, the same on any number of threads") {
  const Line line;
  const std::string plan =
      Line::plan + std::string("inference = { intervals = 'bootstrap', resamples = 4000 }");
  const Estimate one = fit_all(plan, line.table(), {.threads = 1}).fits[0]["b"];
  const Estimate two = fit_all(plan, line.table(), {.threads = 2}).fits[0]["b"];
  CHECK(one.lower == two.lower);
  CHECK(one.upper == two.upper);
  check_interval(one, line.slope - t_975 * one.std_error, line.slope + t_975 * one.std_error, 0.04);
}

TEST_CASE("a mixed strategy has errors and intervals only from the bootstrap") {
  const std::string plan = plan_for("shifted-weibull") + R"(strategy = [{ levels = [
      { parameters = ['shift'], estimator = 'mps' }, { parameters = ['scale', 'shape'] }] }]
      )";
  const Column x = weibull_sample(50, 2, 1);
  const Fits plain = fit_all(plan, table_of(x));
  CHECK(std::isnan(plain.fits[0]["scale"].std_error));
  CHECK(says(plain.notes.at(0), "bootstrap"));
  const Fit fit =
      fit_one(plan + "inference = { intervals = 'bootstrap', resamples = 100 }", table_of(x));
  CHECK(fit["scale"].std_error > 0);
  CHECK(fit["shift"].upper < std::ranges::min(x));
  CHECK(says(fit_one(plan_for("shifted-weibull") + "inference.intervals = 'bootstrap'",
                     table_of(weibull_sample(20, 2, 1)))
                 .message,
             "resamples had no estimate"));
}

TEST_CASE("a derived quantity has a value for each level that `at` leaves open") {
  const std::string plan = plan_for("weibull") + "parameters.scale.per = 'g'\n[inference]\n" +
                           "derived = { s = 'scale', r = '`scale[1]`/`scale[0]`' }\n";
  const Fit fit = fit_one(plan, levels_table(3, 20));
  CHECK(fit.derived.size() == 4);
  check_interval(fit["s[2]"], fit["scale[2]"].lower, fit["scale[2]"].upper);
  CHECK(fit["r"].estimate == near(fit["scale[1]"].estimate / fit["scale[0]"].estimate));
  CHECK(fit_one(plan + "at.g = 1", levels_table(3, 20))["s"].estimate == fit["scale[1]"].estimate);
  CHECK(says(mistake_in(plan + "at.g = 7", levels_table(3, 20)), "no level '7'"));
}

TEST_CASE("profiles among many levels agree with the recursion's") {
  // With every parameter per level, each level is a fit of its own.
  const Table table = levels_table(25, 12);
  const Fit joint =
      fit_one(plan_for("weibull") + "parameters = { scale.per = 'g', shape.per = 'g' }", table);
  for (const Fit& alone : fit_all(plan_for("weibull") + "data.by = ['g']", table).fits)
    for (const std::string name : {"scale", "shape"})
      check_interval(joint[name + "[" + alone.group[0] + "]"], alone[name].lower,
                     alone[name].upper);

  const Fit shared = fit_one(plan_for("weibull") + "parameters.scale.per = 'g'\n" +
                                 "inference = { derived = { s = 'scale', k = 'shape' }, at.g = 7 }",
                             levels_table(45, 5));
  check_interval(shared["scale[7]"], shared["s"].lower, shared["s"].upper);
  check_interval(shared["shape"], shared["k"].lower, shared["k"].upper);
}

TEST_CASE("among hundreds of levels, each one's own rows give its profile") {
  constexpr std::size_t rows = 1200;
  RandomStream random(1);
  const Column g = generate(rows, [](auto row) { return static_cast<double>(row % 150); });
  const Column z = generate(rows, [&](auto) { return random.uniform() - 0.5; });
  const Column x = generate(rows, [&](auto row) {
    return (2 + std::sin(g[row])) * std::exp(z[row]) + 0.1 * standard_normal(random);
  });
  const Table table = table_of(x).add("g", g).add("z", z);
  const std::string at = "inference = { derived.again = 'a', at.g = 7 }\nparameters.a.per = 'g'\n";
  for (const char* model : {"model.formula = 'x ~ exp(b*z)*a'",
                            "model.distribution = 'weibull'\ndata.response = 'x'\n"
                            "parameters.scale.formula = 'a*exp(b*z)'"}) {
    const Fit fit = fit_one(at + model, table);
    check_interval(fit["a[7]"], fit["again"].lower, fit["again"].upper);
  }
}

TEST_CASE("mistakes in derived quantities are named") {
  const auto mistake = [](const std::string& inference) {
    return mistake_in(Line::plan + ("inference = { " + inference + " }"), Line().table());
  };
  CHECK(says(mistake("derived.q = 'quantile(0.5)'"), "at = { x ="));
  CHECK(says(mistake("derived.q = 'quantile(10)'"), "between 0 and 1"));
  CHECK(says(mistake("derived.q = 'a/bb'"), "no parameter 'bb'"));
  CHECK(says(mistake("derived.a = 'b'"), "already the name"));
  CHECK(says(mistake("at.z = 1"), "column 'z'"));
  CHECK(says(mistake("at.x = 'high'"), "needs a number"));
  const Fits fits = fit_all(
      "model.distribution = ['weibull', 'lognormal']\n"
      "inference.derived.m = 'exp(meanlog)'",
      table_of(weibull_sample(9, 2, 1)));
  CHECK(fits.fits[0].derived.empty());
  CHECK(fits.fits[1].derived.size() == 1);
}

TEST_CASE("a quantile's interval does not stray to the far side of its estimate") {
  // Simulated from a lognormal. The shift can recede without end inside the contour.
  const Column x{0.06879698379560312, 0.08734060986190591, 0.07329087481159287, 0.07445663575340464,
                 0.05924426694039237};
  const Fit fit = fit_one(
      "model.distribution = 'shifted-lognormal'\ndata.response = 'x'\n"
      "inference = { intervals = 'profile', derived = { q = 'quantile(0.1)' } }",
      table_of(x));
  const Estimate& quantile = fit.derived.at(0);
  // That of the normal distribution, to which the family tends there.
  CHECK(std::abs(quantile.lower - 0.042803) < 1e-5);
  CHECK_FALSE(quantile.upper < quantile.estimate);
}

}  // namespace
}  // namespace nestim::test
