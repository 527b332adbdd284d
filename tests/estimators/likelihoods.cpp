// ml, map, pml, mps and qmp, on the shifted Weibull.
#include <algorithm>
#include <map>

#include "surface.hpp"

namespace nestim::test {
namespace {

const Column away_from_optimum{280, 115, 1.7};  // shift, scale, shape

std::string weibull(const std::string& estimator, const std::string& more = "") {
  return with_estimator(
      "data.response = 'x'\nmodel.distribution = 'shifted-weibull'\n"
      "inference.intervals = 'none'\n" +
          more,
      estimator);
}

// More than one block of rows, with ties, at the minimum too.
Column tied_sample() {
  Column x = weibull_sample(300, 2, 1);
  for (double& value : x) value = std::round(value * 2) / 2;
  x.push_back(std::ranges::min(x));
  return x;
}

double hazard(double x, const Column& p) { return std::pow((x - p[0]) / p[1], p[2]); }

double minus_loglik(const Column& x, const Column& p) {
  double sum = 0;
  for (const double value : x)
    sum -= std::log(p[2] / (value - p[0]) * hazard(value, p)) - hazard(value, p);
  return sum;
}

// Without cancellation, however close the ends are.
double log_probability(double from, double to, const Column& p) {
  if (from == -infinity) return std::log(-std::expm1(-hazard(to, p)));
  const double more = hazard(from, p) * std::expm1(p[2] * std::log1p((to - from) / (from - p[0])));
  return std::log(-std::expm1(-more)) - hazard(from, p);
}

double spacings(const Column& x, const Column& p) {
  std::map<double, double> counts{{infinity, 1}};
  for (const double value : x) ++counts[value];
  double sum = 0;
  double below = -infinity;
  for (const auto& [value, count] : counts) {
    sum -= count * (log_probability(below, value, p) - std::log(count));
    below = value;
  }
  return sum;
}

double cells(const Column& x, Column cuts, const Column& p) {
  cuts.insert(cuts.begin(), -infinity);
  cuts.push_back(infinity);
  double sum = 0;
  for (const double value : x) {
    const auto above = std::ranges::upper_bound(cuts, value);
    sum -= log_probability(above[-1], *above, p);
  }
  return sum;
}

// Midway between every `stride` distinct values and the next.
Column cuts_of(Column x, std::size_t stride) {
  std::ranges::sort(x);
  x.erase(std::unique(x.begin(), x.end()), x.end());
  Column cuts;
  for (std::size_t i = stride; i < x.size(); i += stride) cuts.push_back((x[i - 1] + x[i]) / 2);
  return cuts;
}

void check(const std::string& plan, const Column& x, const SlowCriterion& slow) {
  Surface(plan, table_of(x)).check(away_from_optimum, slow);
}

TEST_CASE("ml is minus the log-likelihood") {
  const Column x = tied_sample();
  check(weibull("'ml'"), x, [&](const Column& p) { return minus_loglik(x, p); });
}

TEST_CASE("map adds each prior in the parameter's own scale") {
  const Column x = tied_sample();
  const std::string priors =
      "parameters.shift.prior = { distribution = 'normal', mean = 290, sd = 4 }\n"
      "parameters.shape.prior = { distribution = 'lognormal', meanlog = 0.4, sdlog = 0.5 }";
  const auto minus_log_normal = [](double value, double mean, double sd) {
    return std::pow((value - mean) / sd, 2) / 2 + std::log(sd * std::sqrt(2 * std::numbers::pi));
  };
  check(weibull("'map'", priors), x, [&](const Column& p) {
    return minus_loglik(x, p) + minus_log_normal(p[0], 290, 4) +
           minus_log_normal(std::log(p[2]), 0.4, 0.5) + std::log(p[2]);
  });
}

TEST_CASE("loglik is that of the estimates, whatever was minimized") {
  for (const std::string estimator : {"'pml'", "'mps'", "'qmp'"}) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const Column x = weibull_sample(60, 2, seed);
      const Fit fit = fit_one(weibull(estimator), table_of(x));
      if (fit.status == Status::at_bound) continue;  // on the least value, the reference is NaN
      const Column at{fit["shift"].estimate, fit["scale"].estimate, fit["shape"].estimate};
      CHECK(-fit.loglik == near(minus_loglik(x, at), 1e-12));
    }
  }
}

TEST_CASE("pml removes the pole once for each value at the minimum") {
  const Column x = tied_sample();
  const double least = std::ranges::min(x);
  const auto ties = static_cast<double>(std::ranges::count(x, least));
  double mean = 0;
  for (const double value : x) mean += value / static_cast<double>(x.size());
  check(weibull("'pml'"), x, [&](const Column& p) {
    return minus_loglik(x, p) - ties * std::log((least - p[0]) / (mean - p[0])) +
           2 * std::log(p[2]);
  });
}

TEST_CASE("mps shares a spacing among tied values") {
  for (const Column& x : {tied_sample(), weibull_sample(300, 2, 2)})
    check(weibull("'mps'"), x, [&](const Column& p) { return spacings(x, p); });
}

TEST_CASE("qmp cuts midway between distinct values") {
  const Column x = tied_sample();
  check(weibull("'qmp'"), x, [&](const Column& p) { return cells(x, cuts_of(x, 1), p); });
}

TEST_CASE("qmp's bins hold equal counts, and keep ties together") {
  const std::string plan = weibull("{ name = 'qmp', bins = 5 }");
  const Column x = weibull_sample(60, 2, 3);
  check(plan, x, [&](const Column& p) { return cells(x, cuts_of(x, 12), p); });
  const Column tied{310, 320, 320, 320, 340, 350, 370, 380, 420, 460};
  check(plan, tied, [&](const Column& p) { return cells(tied, {315, 330, 360, 400}, p); });
}

TEST_CASE("counts stand for repeated rows") {
  const Column x = weibull_sample(20, 2, 4);
  const Column counts = generate(20, [](std::size_t row) { return static_cast<double>(row % 4); });
  Column repeated;
  for (std::size_t row = 0; row < x.size(); ++row) repeated.insert(repeated.end(), row % 4, x[row]);
  for (const char* estimator : {"'ml'", "'pml'", "'mps'", "'qmp'", "{ name = 'qmp', bins = 6 }"}) {
    CAPTURE(estimator);
    Surface counted(weibull(estimator, "data.count = 'n'"), Table().add("x", x).add("n", counts));
    Surface plain(weibull(estimator), table_of(repeated));
    CHECK(counted.value_at(away_from_optimum) == near(plain.value_at(away_from_optimum), 1e-12));
  }
}

TEST_CASE("a spacing too small for the cdf to show keeps its digits") {
  Column x = weibull_sample(40, 2, 5);
  for (const std::size_t row : {0, 0, 0, 1}) x.push_back(x[row]);
  x[40] = std::nextafter(x[0], infinity);
  x[41] = std::nextafter(x[40], infinity);
  x[42] = std::nextafter(x[41], infinity);
  x[43] += 1e-9;
  check(weibull("'mps'"), x, [&](const Column& p) { return spacings(x, p); });
  for (const char* estimator : {"'mps'", "'qmp'"})
    CHECK(fit_one(weibull(estimator), table_of(x)).status == Status::converged);
}

TEST_CASE("too few cells give no estimate") {
  const Column x = weibull_sample(40, 2, 6);
  CHECK(says(mistake_in(weibull("{ name = 'qmp', bins = 3 }"), table_of(x)), "more bins than"));
  const Column three_values{1, 1, 1, 2, 2, 2, 2, 2, 4, 4};
  CHECK(fit_one(weibull("'qmp'"), table_of(three_values)).status == Status::not_identified);
}

TEST_CASE("objections say what is missing") {
  const auto objection = [](const std::string& plan) {
    const Column x = weibull_sample(20, 2, 7);
    return mistake_in(plan, Table().add("x", x).add("z", x));
  };
  CHECK(says(objection(weibull("'map'")), "no parameter has a prior"));
  CHECK(
      says(objection(with_estimator("data.response = 'x'\nmodel.distribution = 'gamma'", "'pml'")),
           "needs a shifted distribution"));
  for (const char* estimator : {"'mps'", "'qmp'"}) {
    CHECK(says(objection(weibull(estimator, "data.resolution = 1")), "exact values"));
    CHECK(says(objection(weibull(estimator, "data.truncate.upper = 900")), "truncation"));
    CHECK(says(objection(weibull(estimator, "parameters.scale.formula = 'a*z'")), "formulas"));
  }
  for (const char* estimator : {"'oml'", "'odr'"}) {
    CHECK(says(objection(weibull(estimator)), "formula or curve with normal errors"));
    CHECK(says(objection(regression("x ~ a*z", estimator, "data.resolution = 1")), "exact values"));
  }
}

}  // namespace
}  // namespace nestim::test
