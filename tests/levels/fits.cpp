// Fits with many levels, against dense ones, closed forms and fits of each level apart.
#include <algorithm>

#include <fmt/format.h>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

constexpr std::size_t past_limit = 2010;  // levels

// Simulated: y is a line, z a decay, t a lifetime and n a count, each with its own level g.
struct Levelled {
  Levelled(std::size_t its_levels, std::size_t its_rows) : levels(its_levels), each(its_rows) {
    RandomStream random(17);
    for (std::size_t level = 0; level < levels; ++level) {
      const double a = 2 + random.uniform();
      const double k = 0.5 + random.uniform();
      for (std::size_t row = 0; row < each; ++row) {
        g.push_back(static_cast<double>(level));
        h.push_back(static_cast<double>(random.below(3)));
        x.push_back(3 * (static_cast<double>(row) + random.uniform()) / static_cast<double>(each));
        y.push_back(a + 0.7 * x.back() + 0.3 * standard_normal(random));
        z.push_back(a * std::exp(-k * x.back()) + 0.02 * standard_normal(random));
        t.push_back(a * std::pow(-std::log(random.uniform()), 0.4));
        n.push_back(static_cast<double>(level % 10 == 3 ? 0 : 1 + random.below(4)));
      }
    }
  }

  Table table() const {
    return Table().add("g", g).add("h", h).add("x", x).add("y", y).add("z", z).add("t", t).add("n",
                                                                                               n);
  }
  double mean(const Column& column, std::size_t level) const {
    double sum = 0;
    for (std::size_t row = 0; row < each; ++row) sum += column[level * each + row];
    return sum / static_cast<double>(each);
  }

  std::size_t levels, each;
  Column g, h, x, y, z, t, n;
};

const std::string line_per_level = "model.formula = 'y ~ a[g] + b*x'\n";
const std::string lives_per_level =
    "model.distribution = 'weibull'\ndata.response = 't'\nparameters.scale.per = 'g'\n";

std::size_t index_of(const Fit& fit, std::string_view name) {
  return static_cast<std::size_t>(&fit[name] - fit.parameters.data());
}

TEST_CASE("least squares in blocks has the estimates and the covariance of the dense one") {
  const Levelled data(110, 8);
  for (const char* formula :
       {"y ~ a[g] + b*x", "y ~ a[g] + c[g]*x + b*x^2", "z ~ a[g]*exp(-b*x)",
        "z ~ a[g]*exp(-k[g]*x) + b", "z ~ b*exp(-k[g]*x)", "y ~ a[g] + c[h]*x + b*x^2"}) {
    CAPTURE(formula);
    const std::string plan =
        fmt::format("model.formula = '{}'\ninference.intervals = 'wald'\n", formula);
    const Fit fit = fit_one(plan, data.table());
    // A constraint needs dense matrices, even if it holds nothing.
    const Fit dense = fit_one(plan + "model.constraints = ['b <= 1000']", data.table());
    REQUIRE(fit.status == Status::converged);
    REQUIRE(dense.status == Status::converged);
    CHECK(fit.rss == near(dense.rss, 1e-9));
    const std::size_t size = fit.parameters.size();
    for (std::size_t i = 0; i < size; ++i) {
      const Estimate& expected = dense.parameters[i];
      CHECK(std::abs(fit.parameters[i].estimate - expected.estimate) < 1e-4 * expected.std_error);
      for (const std::size_t j : {i, (i + 110) % size, size - 2})
        CHECK(std::abs(fit.covariance[i * size + j] - dense.covariance[i * size + j]) <
              1e-5 * expected.std_error * dense.parameters[j].std_error);
    }
  }
}

TEST_CASE("a named minimizer gets the dense root of many levels") {
  const Levelled data(105, 5);
  const std::string plan =
      "model.formula = 'z ~ a[g]*exp(-b*x)'\nparameters = { a.start = 2, b.start = 1 }\n"
      "inference.intervals = 'none'\n";
  const Fit named = fit_one(plan + "strategy.minimizer = 'levenberg-marquardt'", data.table());
  CHECK(named.status == Status::converged);
  CHECK(named.rss == near(fit_one(plan, data.table()).rss));
}

TEST_CASE("past the dense limit a line per level has its closed form") {
  const Levelled data(past_limit, 3);
  const Fit fit = fit_one(line_per_level +
                              "inference.derived = { at2 = 'a + 2*b', gap = 'a[5] - a[9]', "
                              "twice = '2*b' }",
                          data.table());
  REQUIRE(fit.status == Status::converged);
  CHECK(fit.message.empty());
  double sxx = 0;
  double sxy = 0;
  for (std::size_t row = 0; row < data.x.size(); ++row) {
    const double x = data.x[row] - data.mean(data.x, row / 3);
    sxx += x * x;
    sxy += x * data.y[row];
  }
  const double variance = fit.residual_sd * fit.residual_sd;
  CHECK(fit["b"].estimate == near(sxy / sxx));
  CHECK(fit["b"].std_error == near(std::sqrt(variance / sxx)));
  const double critical = (fit["b"].upper - fit["b"].estimate) / fit["b"].std_error;
  CHECK(critical == near(1.960554, 1e-6));  // Student's, on 4019 degrees of freedom
  const auto check_linear = [&](const Estimate& term, double expected_variance) {
    CAPTURE(term.name);
    CHECK(term.std_error == near(std::sqrt(expected_variance)));
    CHECK(term.upper - term.estimate == near(critical * term.std_error, 1e-4));
    CHECK(term.estimate - term.lower == near(critical * term.std_error, 1e-4));
  };
  for (std::size_t level = 0; level < past_limit; level += 67)
    check_linear(fit[fmt::format("at2[{}]", level)],
                 variance * (1.0 / 3 + std::pow(2 - data.mean(data.x, level), 2) / sxx));
  const double x5 = data.mean(data.x, 5);
  const double x9 = data.mean(data.x, 9);
  check_linear(fit["gap"], variance * (2.0 / 3 + (x5 - x9) * (x5 - x9) / sxx));
  check_linear(fit["twice"], 4 * variance / sxx);

  CHECK(fit.covariance.empty());
  const auto between = [&](std::string_view one, std::string_view other) {
    return fit.covariance_factors.between(index_of(fit, one), index_of(fit, other));
  };
  CHECK(between("a[5]", "a[5]") == near(variance * (1.0 / 3 + x5 * x5 / sxx)));
  CHECK(between("a[5]", "a[9]") == near(variance * x5 * x9 / sxx));
  CHECK(between("a[5]", "b") == near(-variance * x5 / sxx));
  CHECK(between("sd", "b") == 0);
  CHECK(between("sd", "sd") == near(std::pow(fit["sd"].std_error, 2)));
}

TEST_CASE("past the dense limit levels that share nothing have the intervals of fits apart") {
  const Levelled data(past_limit / 2, 8);
  const std::string plan =
      "model.distribution = 'weibull'\ndata.response = 't'\n"
      "inference.derived.b10 = 'quantile(0.1)'\n";
  const Fit fit = fit_one(plan + "parameters = { scale.per = 'g', shape.per = 'g' }", data.table());
  REQUIRE(fit.status == Status::converged);
  for (const Fit& apart :
       fit_all(plan + "data.by = 'g'\ndata.where = 'g < 20'", data.table()).fits) {
    const auto name = [&](const char* term) { return fmt::format("{}[{}]", term, apart.group[0]); };
    for (const char* term : {"scale", "shape", "b10"}) {
      CHECK(fit[name(term)].std_error == near(apart[term].std_error, 1e-4));
      CHECK(fit[name(term)].lower == near(apart[term].lower, 1e-4));
      CHECK(fit[name(term)].upper == near(apart[term].upper, 1e-4));
    }
    CHECK(fit.covariance_factors.between(index_of(fit, name("scale")),
                                         index_of(fit, name("shape"))) ==
          near(apart.covariance[1], 1e-3));
  }
}

TEST_CASE("each of many levels finds its own curve without starts") {
  const Levelled data(150, 8);
  const Fit fit = fit_one(
      "model.formula = 'z ~ a[g]/(1 + (x/k[g])^2)'\ninference.intervals = 'none'", data.table());
  double rss = 0;
  for (const Fit& apart :
       fit_all("model.formula = 'z ~ a/(1 + (x/k)^2)'\ninference.intervals = 'none'\ndata.by = 'g'",
               data.table())
           .fits) {
    rss += apart.rss;
    CHECK(fit[fmt::format("k[{}]", apart.group[0])].estimate == near(apart["k"].estimate, 1e-5));
  }
  CHECK(fit.rss == near(rss));
}

TEST_CASE("levels without a finite optimum are named, and cost the others few evaluations") {
  Levelled data(120, 8);
  // The decay that fits these rows best has ended before the second.
  for (const std::size_t level : {7, 90})
    for (std::size_t row = 0; row < data.each; ++row) {
      data.x[level * data.each + row] = static_cast<double>(row);
      data.z[level * data.each + row] = row == 0 ? 2 : -0.01;
    }
  const Fit fit = fit_one("model.formula = 'z ~ a[g]*exp(-k[g]*x) + c'", data.table());
  CAPTURE(fit.message);
  CHECK(says(fit.message, "as k[7] goes to infinity and k[90] goes to infinity."));
  CHECK(fit.status == Status::unbounded);
  CHECK(fit.evaluations < 1000);
}

TEST_CASE("many levels may stand on an edge or a bound") {
  const Levelled data(past_limit, 3);
  const std::string counts = "model.distribution = 'poisson'\ndata.response = 'n'\n";
  const Fit fit = fit_one(counts +
                              "parameters.mean = { per = 'g', upper = 3.2 }\n"
                              "inference.derived.none = 'exp(-mean)'",
                          data.table());
  REQUIRE(fit.status == Status::at_bound);
  CHECK(fit.message.size() < 2000);
  for (std::size_t level = 0; level < past_limit; ++level) {
    const Estimate& term = fit.parameters[level];
    const double mean = data.mean(data.n, level);
    CAPTURE(level);
    CHECK(std::abs(term.estimate - std::min(mean, 3.2)) < 1e-5);
    if (mean == 0) {
      CHECK(std::isnan(term.std_error));
      CHECK(term.lower == 0);
      CHECK(fit.derived[level].lower == near(std::exp(-term.upper), 1e-4));
      CHECK(fit.derived[level].upper == near(1));
      CHECK(term.upper == near(3.841459 / 2 / 3, 1e-4));
    } else if (mean > 2) {
      CHECK(term.upper == 3.2);
      CHECK(3 * (term.lower - term.estimate - mean * std::log(term.lower / term.estimate)) ==
            near(3.841459 / 2, 1e-3));
    }
  }
}

TEST_CASE("past the dense limit tests compare sums of squares") {
  const Table table = Levelled(past_limit, 3).table();
  const std::string plain = "inference.intervals = 'wald'\n";
  const Fit fit = fit_one(
      line_per_level + plain + "inference.tests = { same = 'equal(a)', slope = 'b = 0.7' }", table);
  const auto test = [&](const char* name) {
    return *std::ranges::find(fit.tests, name, &TestResult::name);
  };
  const double pooled = fit_one("model.formula = 'y ~ a + b*x'\n" + plain, table).rss;
  CHECK(test("same").statistic ==
        near((pooled - fit.rss) / (past_limit - 1) / std::pow(fit.residual_sd, 2)));
  CHECK(test("slope").statistic ==
        near(std::pow((fit["b"].estimate - 0.7) / fit["b"].std_error, 2), 1e-5));
  CHECK(says(mistake_in(line_per_level + "inference.tests.all = 'a = 2'", table),
             "the limit is 100"));
}

TEST_CASE("redundant factors are named among many levels") {
  const Fit fit = fit_one("model.formula = 'y ~ a[g] + c[h]'", Levelled(past_limit, 3).table());
  CHECK(fit.status == Status::not_identified);
  CHECK(says(fit.message, "reference"));
}

TEST_CASE("what needs a dense matrix is refused past its limit") {
  const Table table = Levelled(past_limit, 3).table();
  const std::vector<std::pair<std::string, std::string>> cases{
      {line_per_level + "model.constraints = ['b <= 1']", "under constraints"},
      {line_per_level + "strategy.minimizer = 'levenberg-marquardt'", "Use newton"},
      {line_per_level + "strategy.estimator = 'oml'", "the estimator oml"},
      {"model.formula = 'y ~ a[g] + c[x]'", "largest factor"},
      {"model.formula = 'y ~ a[g] + b*max(x - k, 0)'", "knot"},
      {"model.distribution = 'shifted-weibull'\ndata.response = 't'\nparameters.scale.per = 'g'",
       "end of the support"},
      {lives_per_level +
           "strategy.levels = [{ parameters = ['scale'] }, { parameters = ['shape'] }]",
       "innermost"}};
  for (const auto& [plan, words] : cases) {
    const Fit fit = fit_one(plan, table);
    CAPTURE(fit.message);
    CHECK(fit.status == Status::refused);
    CHECK(says(fit.message, words));
  }
  const Fit fit = fit_one(lives_per_level + "inference.intervals = 'bootstrap'", table);
  CHECK(fit.status == Status::converged);
  CHECK(says(fit.message, "for the bootstrap"));
  CHECK(!fit["shape"].has_interval);
}

}  // namespace
}  // namespace nestim::test
