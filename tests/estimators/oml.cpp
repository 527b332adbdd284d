#include <algorithm>

#include "surface.hpp"

namespace nestim::test {
namespace {

const std::string saturation = "y ~ a*(1 - exp(-b*x))";
const std::string box =
    "parameters.a = { lower = 5, upper = 20 }\n"
    "parameters.b = { lower = 0.1, upper = 2 }\n";

struct Curve {
  Column x, y;

  Curve(std::size_t rows, double noise, std::uint64_t seed) {
    RandomStream random(seed);
    x = generate(rows, [&](std::size_t) { return 10 * random.uniform(); });
    y = generate(rows, [&](std::size_t row) {
      return at(row, {10, 0.5}) + noise * standard_normal(random);
    });
  }
  double at(std::size_t row, const Column& p) const {
    return p[0] * (1 - std::exp(-p[1] * x[row]));
  }
  void spoil(std::size_t every) {
    for (std::size_t row = 0; row < y.size(); row += every) y[row] += 3 + x[row];
  }
  Table table() const { return points(x, y); }
};

double density(double z) { return std::exp(-z * z / 8) / (2 * std::sqrt(2 * std::numbers::pi)); }

TEST_CASE("oml has the paper's two criteria, with sigmas and counts") {
  const Curve curve(150, 0.3, 1);
  const Column sigma = generate(150, [&](std::size_t row) { return 0.5 + curve.x[row] / 10; });
  const Column counts = generate(150, [](std::size_t row) { return static_cast<double>(row % 3); });
  const auto sum = [&](const Column& p, auto of_density) {
    double total = 0;
    for (std::size_t row = 0; row < 150; ++row)
      total +=
          counts[row] * of_density(density((curve.y[row] - curve.at(row, p)) / sigma[row] / 0.2));
    return total;
  };
  const auto check = [&](const std::string& form, const SlowCriterion& slow) {
    Surface(regression(saturation, "{ name = 'oml', unit = 0.2, form = '" + form + "' }",
                       box + "data.sigma = 's'\ndata.count = 'n'"),
            curve.table().add("s", sigma).add("n", counts))
        .check({10.3, 0.45}, slow);
  };
  check("entropy", [&](const Column& p) {
    const double peak = density(0);
    return sum(p, [&](double d) { return (d * std::log(d) - peak * std::log(peak)) / peak; });
  });
  check("product", [&](const Column& p) {
    return sum(p, [](double d) { return d; }) * sum(p, [](double d) { return std::log(d); });
  });
}

TEST_CASE("oml's unit is by default the least-squares residual sd") {
  const Curve curve(30, 0.3, 2);
  const double sd = fit_one(regression(saturation, "'ml'"), curve.table()).residual_sd;
  const Fit fit = fit_one(regression(saturation, "'oml'"), curve.table());
  Surface given(regression(saturation, "{ name = 'oml', unit = 1 }"),
                points(curve.x, generate(30, [&](std::size_t row) { return curve.y[row] / sd; })));
  CHECK(fit.objective == near(given.value_at({fit["a"].estimate / sd, fit["b"].estimate})));
  CHECK(std::isnan(fit["a"].std_error));
}

TEST_CASE("oml is indifferent to units and to the order of rows") {
  Curve curve(40, 0.3, 3);
  curve.spoil(13);
  const Fit plain = fit_one(regression(saturation, "'oml'"), curve.table());
  for (const double factor : {1e-12, 1e9}) {
    const Column x = generate(40, [&](std::size_t row) { return curve.x[row * 7 % 40]; });
    const Column y = generate(40, [&](std::size_t row) { return factor * curve.y[row * 7 % 40]; });
    const Fit fit = fit_one(regression(saturation, "'oml'"), points(x, y));
    CHECK(fit.status == Status::converged);
    CHECK(fit["a"].estimate == near(factor * plain["a"].estimate));
    CHECK(fit["b"].estimate == near(plain["b"].estimate));
    CHECK(fit.objective == near(plain.objective));
  }
}

TEST_CASE("with a unit that suits the noise, oml fits as if the outliers were not there") {
  const std::string plan = regression(saturation, "{ name = 'oml', unit = 0.02 }");
  for (const std::size_t rows : {12, 300, 20'000}) {
    CAPTURE(rows);
    Curve curve(rows, 0.02, 4);
    curve.spoil(3);
    Column x;
    Column y;
    for (std::size_t row = 0; row < rows; ++row) {
      if (row % 3 == 0) continue;
      x.push_back(curve.x[row]);
      y.push_back(curve.y[row]);
    }
    const Fit fit = fit_one(plan, curve.table());
    CHECK(fit.status == Status::converged);
    CHECK(fit["a"].estimate == near(fit_one(plan, points(x, y))["a"].estimate));
    CHECK(fit["a"].estimate == near(10, 0.01));
    CHECK(fit_one(regression(saturation, "'ml'"), curve.table())["a"].estimate > 11);
  }
}

TEST_CASE("oml recovers from one outlier that wrecks least squares") {
  for (const std::size_t row : {0, 19}) {
    Curve curve(20, 0, 9);
    curve.x = generate(20, [](std::size_t i) { return static_cast<double>(i + 1) / 2; });
    curve.y = generate(20, [&](std::size_t i) { return i == row ? 500 : curve.at(i, {10, 0.5}); });
    const Fit fit = fit_one(regression(saturation, "{ name = 'oml', unit = 0.05 }"), curve.table());
    CHECK(fit.status == Status::converged);
    CHECK(fit["b"].estimate == near(0.5));
  }
}

TEST_CASE("oml and odr name redundant parameters") {
  for (const char* estimator : {"'oml'", "'odr'"}) {
    const Fit fit = fit_one(regression("y ~ a*b*x", estimator), Curve(20, 0.1, 10).table());
    CHECK(fit.status == Status::not_identified);
    CHECK(says(fit.message, "a and b"));
  }
}

TEST_CASE("no point of a grid over the bounds beats oml's estimate") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Curve curve(6 + 3 * seed, 1, seed);
    const std::string form = seed % 3 == 0 ? "product" : "entropy";
    const std::string plan =
        regression(saturation, "{ name = 'oml', unit = 0.1, form = '" + form + "' }", box);
    const Fit fit = fit_one(plan, curve.table());
    CHECK(is_optimum(fit.status));
    Surface surface(plan, curve.table());
    double least = infinity;
    for (int i = 0; i <= 100; ++i)
      for (int j = 0; j <= 60; ++j)
        least = std::min(least, surface.value_at({5 + 0.15 * i, 0.1 * std::pow(20, j / 60.0)}));
    CHECK(fit.objective <= least + 1e-9 * std::abs(least));
  }
}

TEST_CASE("oml takes a parameter per level") {
  Curve curve(60, 0.02, 5);
  const Column level = generate(60, [](std::size_t row) { return static_cast<double>(row % 2); });
  for (std::size_t row = 1; row < 60; row += 2) curve.y[row] *= 2;
  curve.spoil(5);
  const Fit fit =
      fit_one(regression(saturation, "{ name = 'oml', unit = 0.03 }", "parameters.a.per = 'g'"),
              curve.table().add("g", level));
  CHECK(fit.status == Status::converged);
  CHECK(fit["a[0]"].estimate == near(10, 0.005));
  CHECK(fit["a[1]"].estimate == near(20, 0.005));
}

TEST_CASE("the product form needs bounds on every free parameter") {
  const Curve curve(10, 0.1, 6);
  const auto objection = [&](const std::string& settings) {
    return mistake_in(regression(saturation, "{ name = 'oml', form = 'product' }",
                                 "parameters.a = { lower = 5, upper = 20 }\n" + settings),
                      curve.table());
  };
  CHECK(says(objection("parameters.b.lower = 0"), "bounds"));
  CHECK(objection("parameters.b.fixed = 0.5").empty());
}

TEST_CASE("oml and odr converge on exact data, ill-conditioned curves and a best value of 0") {
  const Column x = generate(40, [](std::size_t row) { return 7 + static_cast<double>(row) / 8; });
  const auto of_x = [&](auto curve) {
    return points(x, generate(40, [&](std::size_t row) { return curve(x[row]); }));
  };
  for (const char* estimator : {"'oml'", "{ name = 'oml', unit = 1 }", "'odr'"}) {
    CAPTURE(estimator);
    Fit fit = fit_one(regression(saturation, estimator), Curve(20, 0, 7).table());
    CHECK(fit.status == Status::converged);
    CHECK(fit["b"].estimate == near(0.5, 1e-11));

    fit = fit_one(regression("y ~ a + b*x", estimator), of_x([](double at) { return 2 * at; }));
    CHECK(fit.status == Status::converged);
    CHECK(fit["b"].estimate == near(2, 1e-11));

    RandomStream random(8);
    const std::string starts = "parameters = { a.start = -2000, b.start = 50, c.start = 0.8 }";
    fit = fit_one(regression("y ~ a*(b + x)^(-1/c)", estimator, starts), of_x([&](double at) {
                    return -2500 * std::pow(46 + at, -1 / 0.93) + 2e-4 * standard_normal(random);
                  }));
    CHECK(fit.status == Status::converged);
    CHECK(fit["c"].estimate == near(0.93, 0.05));
  }
}

}  // namespace
}  // namespace nestim::test
