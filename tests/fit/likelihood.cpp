// Censoring, counts, truncation, rounding and covariates, against the Weibull's formulas by hand.
#include <functional>

#include "bench.hpp"
#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

constexpr std::size_t rows = 150;

struct Lifetimes {
  Column stress = generate(rows, [](auto i) { return static_cast<double>(i % 5) / 2; });
  Column count = generate(rows, [](auto i) { return static_cast<double>(i % 4); });
  Column x = weibull_sample(rows, 1.7, 8, 0, 100);
  Column event = generate(rows, [](auto i) { return i % 3 == 0 ? 0.0 : 1.0; });
  Column lower = generate(
      rows, [&](auto i) { return i % 7 == 0 ? not_a_number : (i % 7 == 1 ? x[i] : 0.8 * x[i]); });
  Column upper = generate(rows, [&](auto i) { return i % 7 == 2 ? not_a_number : x[i]; });
  Factor lot{{"a", "b", "c"}, std::vector<std::uint32_t>(rows)};

  Lifetimes() {
    for (std::size_t i = 0; i < rows; ++i) lot.codes[i] = static_cast<std::uint32_t>(i % 11 % 3);
  }
  Table table() const {
    return Table()
        .add("x", x)
        .add("stress", stress)
        .add("count", count)
        .add("event", event)
        .add("lower", lower)
        .add("upper", upper)
        .add("lot", lot);
  }
};

struct Weibull {
  double scale, shape;

  double survival(double x) const { return x > 0 ? std::exp(-std::pow(x / scale, shape)) : 1; }
  double density(double x) const { return std::exp(weibull_loglik({x}, 0, scale, shape)); }
  double between(double lower, double upper) const { return survival(lower) - survival(upper); }
};

// The fit's log-likelihood is the sum of the rows' terms, and its derivatives are that sum's.
Fit check_likelihood(const std::string& plan,
                     const std::function<double(const Fit&, std::size_t)>& term) {
  CAPTURE(plan);
  const std::string whole = "model.distribution = 'weibull'\ninference.intervals = 'none'\n" + plan;
  Fit fit = fit_one(whole, Lifetimes().table());
  CHECK(fit.status == Status::converged);
  double sum = 0;
  for (std::size_t row = 0; row < rows; ++row) sum += term(fit, row);
  CHECK(fit.loglik == near(sum, 1e-10));
  Bench bench(whole, Lifetimes().table());

  bench.check_derivatives(bench.estimation().local().stages(), 0.03, 1e-5);
  return fit;
}

Weibull weibull_of(const Fit& fit) { return {fit["scale"].estimate, fit["shape"].estimate}; }

const Lifetimes data;

}  // namespace

TEST_CASE("right censoring with counts") {
  const Fit fit = check_likelihood(
      "data = { response = 'x', count = 'count', event = { column = 'event', observed = 1 } }",
      [](const Fit& at, std::size_t i) {
        return data.count[i] * std::log(data.event[i] == 1 ? weibull_of(at).density(data.x[i])
                                                           : weibull_of(at).survival(data.x[i]));
      });
  CHECK(fit.units.total() == 223);
  CHECK(fit.units.right_censored == 75);
  CHECK(fit.bic == near(2 * std::log(223) - 2 * fit.loglik));
}

TEST_CASE("intervals with open ends and exact values") {
  const Fit fit =
      check_likelihood("data.interval = ['lower', 'upper']", [](const Fit& at, std::size_t i) {
        if (data.lower[i] == data.upper[i]) return std::log(weibull_of(at).density(data.x[i]));
        return std::log(weibull_of(at).between(std::fmax(data.lower[i], 0),
                                               std::fmin(data.upper[i], infinity)));
      });
  CHECK(fit.units.left_censored == 22);
  CHECK(fit.units.exact == 22);
  CHECK(fit.units.right_censored == 22);
  CHECK(fit.units.interval_censored == 84);
}

TEST_CASE("rounding") {
  check_likelihood("data = { response = 'x', resolution = 20 }", [](const Fit& at, std::size_t i) {
    return std::log(weibull_of(at).between(data.x[i] - 10, data.x[i] + 10));
  });
}

TEST_CASE("truncation also limits what a censored value can be") {
  check_likelihood(
      "[data]\nresponse = 'x'\ntruncate = { lower = 20, upper = 170 }\nwhere = 'x > 20 and x < "
      "170'\n"
      "event = { column = 'event', observed = 1 }",
      [](const Fit& at, std::size_t i) {
        const Weibull w = weibull_of(at);
        if (data.x[i] <= 20 || data.x[i] >= 170) return 0.0;
        return std::log((data.event[i] == 1 ? w.density(data.x[i]) : w.between(data.x[i], 170)) /
                        w.between(20, 170));
      });
}

TEST_CASE("formulas and levels, with censoring and truncation") {
  check_likelihood(
      "data = { response = 'x', event = { column = 'event', observed = 1 }, truncate.lower = 0.5 "
      "}\n"
      "parameters = { scale.formula = 'exp(a + b*stress)', shape.formula = 'k + b*stress', a.per = "
      "'lot' }",
      [](const Fit& at, std::size_t i) {
        const double slope = at["b"].estimate * data.stress[i];
        const Weibull w{
            std::exp(at["a[" + data.lot.levels[data.lot.codes[i]] + "]"].estimate + slope),
            at["k"].estimate + slope};
        return std::log((data.event[i] == 1 ? w.density(data.x[i]) : w.survival(data.x[i])) /
                        w.survival(0.5));
      });
}

TEST_CASE("every parameter per level is the same as fitting the levels apart") {
  const std::string model =
      "model.distribution = 'shifted-weibull'\ninference.intervals = 'none'\n";
  const Fit together = fit_one(model +
                                   "data.response = 'x'\nparameters = { shift.per = 'lot', "
                                   "scale.per = 'lot', shape.per = 'lot' }",
                               data.table());
  double sum = 0;
  for (const Fit& apart :
       fit_all(model + "data = { response = 'x', by = 'lot' }", data.table()).fits) {
    sum += apart.loglik;
    for (const Estimate& estimate : apart.parameters) {
      const Estimate& shared = together[estimate.name + "[" + apart.group[0] + "]"];
      CHECK(shared.estimate == near(estimate.estimate, 1e-5));
      CHECK(shared.std_error == near(estimate.std_error, 1e-3));
    }
  }
  CHECK(together.loglik == near(sum, 1e-10));
}

TEST_CASE("censoring and truncation follow a transformation of the response") {
  const std::string plan =
      "[data]\nevent = { column = 'event', observed = 1 }\ntruncate = { lower = 20, upper = 400 "
      "}\nwhere = 'x > 20'\n[model]\n";
  const Fit lognormal =
      fit_one(plan + "formula = 'x ~ a + b*stress'\ndistribution = 'lognormal'", data.table());
  const Fit rising = fit_one(plan + "formula = 'log(x) ~ a + b*stress'", data.table());
  const Fit falling = fit_one(plan + "formula = '-log(x) ~ a + b*stress'", data.table());
  CHECK(rising["a"].estimate == near(lognormal["a"].estimate));
  CHECK(falling["a"].estimate == near(-lognormal["a"].estimate));
  CHECK(falling["sd"].estimate == near(lognormal["sdlog"].estimate));
  CHECK(rising.units.right_censored > 0);
  CHECK(falling.units.left_censored == rising.units.right_censored);
}

TEST_CASE("rounding and intervals follow a transformation too, even where they leave its domain") {
  for (const std::string ends : {"resolution = 100", "interval = ['lower', 'upper']"}) {
    INFO(ends);
    const std::string plan = "[data]\n" + ends + "\n[model]\n";
    const Fit lognormal =
        fit_one(plan + "formula = 'x ~ a + b*stress'\ndistribution = 'lognormal'", data.table());
    const Fit rising = fit_one(plan + "formula = 'log(x) ~ a + b*stress'", data.table());
    const Fit falling = fit_one(plan + "formula = '-log(x) ~ a + b*stress'", data.table());
    CHECK(rising["b"].estimate == near(lognormal["b"].estimate, 1e-5));
    CHECK(falling["b"].estimate == near(-lognormal["b"].estimate, 1e-5));
    CHECK(falling["sd"].estimate == near(lognormal["sdlog"].estimate, 1e-5));
    CHECK(falling.units.total() == lognormal.units.total());
  }
}

TEST_CASE("rounded values are not counted as censored") {
  const Fit fit = fit_one("data.resolution = 1\nmodel.distribution = 'weibull'", table_of(data.x));
  CHECK(fit.units.rounded == static_cast<double>(data.x.size()));
  CHECK(fit.units.censored() == 0);
}

TEST_CASE("a robust regression starts from the curve, however skewed the response") {
  RandomStream random(3);
  const Column x = generate(16, [](auto i) { return 50 + 5 * static_cast<double>(i); });
  const Column y = generate(16, [&](auto i) {
    return 0.0056 * std::exp(6181 / (x[i] + 345)) + 200 * standard_normal(random);
  });
  const std::string plan =
      "model = { formula = 'y ~ a*exp(b/(x + c))', distribution = 'student' }\ninference.intervals "
      "= 'none'\n[parameters]\ndf.fixed = 5\n";
  const Fit unaided = fit_one(plan, table_of(x).add("y", y));
  const Fit from_truth =
      fit_one(plan + "a.start = 0.0056\nb.start = 6181\nc.start = 345", table_of(x).add("y", y));
  CHECK(unaided.status == Status::converged);
  CHECK(unaided.loglik == near(from_truth.loglik));
}

TEST_CASE("an interval far in the lower tail keeps its probability") {
  const Fit fit = fit_one(
      "data = { response = 'x', resolution = 0.001 }\nmodel.distribution = 'normal'\n"
      "parameters.sd.fixed = 1",
      table_of({-100, 0, 1, -1}));
  CHECK(fit.status == Status::converged);
  CHECK(fit["mean"].estimate == near(-25, 1e-6));
}

// A formula makes the parameter vary by row, and so has every row visited.
TEST_CASE("values that stand in for the rows give the fit of the rows themselves") {
  const std::string censored =
      "data.count = 'count'\ndata.event = { column = 'event', observed = 1 }";
  for (const auto& [family, parameter] : {std::pair{"normal", "sd"},
                                          {"exponential", "scale"},
                                          {"shifted-exponential", "scale"},
                                          {"lognormal", "meanlog"},
                                          {"gamma", "scale"},
                                          {"wald", "mean"}}) {
    for (const std::string& more : {std::string(), censored}) {
      const std::string plan =
          "data.response = 'x'\nmodel.distribution = '" + std::string(family) + "'\n" + more;
      CAPTURE(plan);
      const Fit few = fit_one(plan, data.table());
      const Fit all =
          fit_one(plan + "\nparameters." + parameter + ".formula = 'a + 0*stress'", data.table());
      CHECK(few.loglik == near(all.loglik, 1e-11));
      CHECK(few[parameter].estimate == near(all["a"].estimate));
      CHECK(few[parameter].std_error == near(all["a"].std_error, 1e-4));
    }
  }
}

}  // namespace nestim::test
