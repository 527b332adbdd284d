#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

void check_refused(const std::string& plan, Table table, std::string_view words) {
  const Fit fit = fit_one(plan, std::move(table));
  CAPTURE(fit.message);
  CHECK(fit.status == Status::refused);
  CHECK(says(fit.message, words));
  CHECK(std::isnan(fit.parameters.back().estimate));
}

const std::string weibull = "model.distribution = 'weibull'\n";
const std::string censored =
    weibull + "data = { response = 'x', event = { column = 'e', observed = 1 } }";

}  // namespace

TEST_CASE("data that cannot be fitted are refused, with the rows") {
  check_refused(shifted_weibull, table_of({1, 2}), "Too few");
  check_refused(weibull, table_of({3, 3, 3, 3}), "constant");
  check_refused(weibull, table_of({1, 0, 2, -1, 5}), "lines 2 and 4");
  check_refused(std::string(shifted_weibull) + "parameters.shift.lower = 2", table_of({5, 2, 3, 4}),
                "line 2");
  check_refused(censored, table_of({1, 2, 3}).add("e", Column{0, 0, 0}), "no events");
  check_refused(weibull + "data.interval = ['x', 'u']",
                table_of({1, 5, 3}).add("u", Column{2, 4, 6}), "reversed on line 2");
  check_refused(weibull + "data = { response = 'x', count = 'c' }",
                table_of({1, 2, 3}).add("c", Column{2, 4, -1}), "negative on line 3");
  check_refused(weibull + "data = { response = 'x', count = 'c' }",
                table_of({1, 2, 3}).add("c", Column{0, 0, 0}), "Too few");
  check_refused(weibull + "data.truncate.upper = 2.5", table_of({1, 2, 3}), "`truncate` on line 3");
  check_refused("model.formula = 'log(y) ~ a + b*x'",
                table_of({1, 2, 3, 4}).add("y", Column{1, 0, 2, 3}), "line 2");
}

TEST_CASE("a refused group leaves the others, and missing values are counted") {
  const Column x{1, 2, not_a_number, 4, 7, 7, 3, 5, not_a_number};
  const Factor group{{"a", "b", "c"}, {0, 0, 0, 0, 1, 1, Factor::missing, 0, 2}};
  const Fits fits = fit_all(weibull + "data.by = 'g'", table_of(x).add("g", group));
  REQUIRE(fits.fits.size() == 3);
  CHECK(fits.fits[0].status == Status::converged);
  CHECK(fits.fits[0].units.total() == 4);
  CHECK(fits.fits[0].dropped == 1);
  CHECK(fits.fits[1].status == Status::refused);
  CHECK(fits.fits[1].units.total() == 2);
  CHECK(fits.fits[2].status == Status::refused);
  CHECK(fits.fits[2].dropped == 1);
  CHECK(fits.ungrouped == 1);
}

TEST_CASE("a bound that holds is named, and has no standard error") {
  const Fit fit = fit_one(std::string(shifted_weibull) + "parameters.shape.upper = 1.5",
                          table_of(weibull_sample(100, 3, 1)));
  CHECK(fit.status == Status::at_bound);
  CHECK(fit["shape"].estimate == 1.5);
  CHECK(says(fit.message, "shape is on its upper bound"));
  CHECK(std::isnan(fit["shape"].std_error));
  CHECK(fit["scale"].std_error > 0);
}

TEST_CASE("an open edge with a finite limit is a bound") {
  const Column x = weibull_sample(30, 0.7, 2);
  const double least = std::ranges::min(x);
  double excess = 0;
  for (const double value : x) excess += (value - least) / 30;
  for (const std::string& plan : {std::string("model.distribution = 'shifted-exponential'"),
                                  std::string(shifted_weibull) + "parameters.shape.lower = 1"}) {
    const Fit fit = fit_one(plan, table_of(x));
    CHECK(fit.status == Status::at_bound);
    CHECK(fit["shift"].estimate == least);
    CHECK(fit["scale"].estimate == near(excess, 1e-5));
    CHECK(fit.loglik == near(-30 * (std::log(excess) + 1)));
  }
}

TEST_CASE("on left-skewed data the ex-Gaussian's tau goes to zero") {
  const Column x = weibull_sample(80, 8, 3);
  const Fit fit = fit_one("model.distribution = 'exgaussian'", table_of(x));
  CHECK(fit.status == Status::at_bound);
  CHECK(says(fit.message, "tau"));
  CHECK(fit.loglik == near(fit_one("model.distribution = 'normal'", table_of(x)).loglik));
}

TEST_CASE("an ex-Gaussian is never worse than the shifted exponential that it tends to") {
  int at_that_edge = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    RandomStream random(seed);
    const Column x = generate(
        10 + seed, [&](auto) { return standard_normal(random) - 5 * std::log(random.uniform()); });
    const Fits fits = fit_all(
        "model.distribution = ['exgaussian', 'shifted-exponential']\ninference.intervals = 'none'",
        table_of(x));
    CHECK(fits.fits[0].loglik > fits.fits[1].loglik - 1e-5);
    at_that_edge += says(fits.fits[0].message, "sigma goes to 0") ? 1 : 0;
  }
  CHECK(at_that_edge > 5);
}

TEST_CASE("an optimum at infinity is unbounded") {
  const Fit light_tails =
      fit_one("model.distribution = 'student'",
              table_of(generate(30, [](auto i) { return static_cast<double>(i); })));
  CHECK(light_tails.status == Status::unbounded);
  CHECK(says(light_tails.message, "df goes to infinity"));
  CHECK(says(light_tails.message, "normal"));

  const Fit last_fails =
      fit_one(censored, table_of({3, 4, 5, 6, 9}).add("e", Column{0, 0, 0, 0, 1}));
  CHECK(last_fails.status == Status::unbounded);
  CHECK(says(last_fails.message, "after all the survivors"));
}

TEST_CASE("parameters that trade off are named, in any distribution") {
  const Column z = generate(60, [](auto i) { return static_cast<double>(i % 6); });
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Fit fit =
        fit_one(weibull + "data.response = 'x'\nparameters.scale.formula = 'c*exp(a + b*z)'",
                table_of(weibull_sample(60, 2, seed, 0)).add("z", z));
    CHECK(fit.status == Status::not_identified);
    CHECK(says(fit.message, "c and a trade off"));
  }
}

TEST_CASE("a shift that truncation hides is not identified") {
  Column x = weibull_sample(60, 0.7, 4, 5, 2);
  for (double& value : x) value = std::floor(value) + 0.5;
  const Fit fit = fit_one(
      "model.distribution = 'shifted-exponential'\ndata = { resolution = 1, truncate.lower = 5 }",
      table_of(x));
  CHECK(fit.status == Status::not_identified);
  CHECK(says(fit.message, "shift"));
}

TEST_CASE("with every parameter fixed, the likelihood is only evaluated") {
  const Fit fit =
      fit_one(weibull + "parameters = { scale.fixed = 2, shape.fixed = 3 }", table_of({1, 2}));
  CHECK(fit.status == Status::converged);
  CHECK(fit.loglik == near(weibull_loglik({1, 2}, 0, 2, 3)));
}

}  // namespace nestim::test
