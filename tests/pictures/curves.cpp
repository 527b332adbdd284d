// The numbers behind the figures of regressions and counts, against closed forms.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/result/diagnostics.hpp>
#include <nestim/study/diagnostics/design.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

struct Seen {
  Fits fits;
  GroupDiagnostics group;

  double estimate(const char* name) const { return fits.fits.at(0)[name].estimate; }
  const Regression& regression() const { return group.regressions.at(0); }
  const RegressionFit& first() const { return regression().fits.at(0); }
};

Seen seen(const std::string& plan, Table table) {
  Diagnostics diagnostics;
  Fits fits = fit(plan_of(plan), std::move(table), {}, {}, &diagnostics);
  return {std::move(fits), diagnostics.chosen.at(0)};
}

Column with_noise(const Column& means, const Column& sds) {
  RandomStream random(5);
  return generate(means.size(), [&](std::size_t row) {
    return means[row] + sds[row % sds.size()] * standard_normal(random);
  });
}

TEST_CASE("what inverse() reads lies on the curve of its own level, within the data") {
  const Column x = generate(20, [](std::size_t row) { return static_cast<double>(row % 10); });
  const Column g = generate(20, [](std::size_t row) { return row < 10 ? 1.0 : 2.0; });
  const Column means = generate(20, [&](std::size_t row) { return g[row] * x[row]; });
  const Seen lines = seen(R"toml(model.formula = 'y ~ b[g]*x'
inference = { derived = { dose = 'inverse(r)', twice = '2*inverse(4)' }, at = { r = [4, 14] } }
)toml",
                          Table().add("x", x).add("g", g).add("y", with_noise(means, {0.1})));
  const std::vector<CurveReading>& unknowns = lines.first().unknowns;
  REQUIRE(unknowns.size() == 3);
  CHECK(unknowns[0].level == 0);
  CHECK(unknowns[0].point.x == near(4 / lines.estimate("b[1]")));
  CHECK(unknowns[2].level == 1);
  CHECK(unknowns[2].point.y == 14);
  CHECK(unknowns[2].interval.upper == lines.fits.fits[0]["dose[14,2]"].upper);
}

TEST_CASE("counts that decay to a background get a logarithmic axis") {
  const Column t = generate(30, [](std::size_t row) { return static_cast<double>(row); });
  const Column means =
      generate(30, [&](std::size_t row) { return 5000 * std::exp(-t[row] / 4) + 100; });
  const Column errors = generate(30, [&](std::size_t row) { return std::sqrt(means[row]); });
  CHECK(seen("data.sigma = 'e'\nmodel.formula = 'y ~ a*exp(-t/tau) + c'",
             Table().add("t", t).add("e", errors).add("y", with_noise(means, errors)))
            .regression()
            .is_logarithmic_response);
}

TEST_CASE("a design is geometric in any unit and order, with or without a 0") {
  for (const double unit : {1e-9, 1.0, 1e6}) {
    const auto geometric = [&](Column values) {
      for (double& value : values) value *= unit;
      return is_geometric(values);
    };
    CHECK(geometric({16, 1, 2, 4, 8, 1}));
    CHECK(geometric({0, 0.1, 0.3, 1, 3, 10, 30}));
    CHECK(geometric({1, 2, 5, 10, 20, 50}));
    CHECK_FALSE(geometric({1, 2, 4}));
    CHECK_FALSE(geometric({-1, 1, 10, 100, 1000}));
    CHECK_FALSE(geometric({0.001, 10, 20, 30, 40}));
    CHECK_FALSE(geometric(generate(100, [](std::size_t i) { return static_cast<double>(i); })));
  }
}

TEST_CASE("a second predictor with few values gives a curve for each, and a 0 keeps its place") {
  const Column doses{0, 0.1, 0.3, 1, 3, 10, 30};
  const Column s = generate(42, [&](std::size_t row) { return doses[row % 7]; });
  const Column i =
      generate(42, [](std::size_t row) { return 10 - 5 * static_cast<double>(row % 3); });
  const Column means =
      generate(42, [&](std::size_t row) { return 9 * s[row] / (1 + i[row] + s[row]); });
  const Table table = Table().add("s", s).add("i", i).add("y", with_noise(means, {0.1}));
  const std::string plan = "model.formula = 'y ~ v*s/(k*(1 + i) + s)'\n";
  const Seen enzyme = seen(plan, table);
  CHECK(enzyme.regression().predictor == "s");
  CHECK(enzyme.regression().levels ==
        std::vector<LevelLabels>{{{"i", "0"}}, {{"i", "5"}}, {{"i", "10"}}});
  const auto& [grid, bands, population] = enzyme.first().curves.at(1);
  CHECK(grid.at(0) == 0);
  CHECK(grid.at(1) == near(0.1));
  CHECK(grid.at(51) / grid.at(50) == near(grid[2] / grid[1]));
  CHECK(bands.at(90).fitted ==
        near(enzyme.estimate("v") * grid[90] / (6 * enzyme.estimate("k") + grid[90])));
  CHECK(enzyme.first().kind == RegressionFit::Residuals::plain);

  const Seen linear = seen(plan + "figures.scales.S = 'linear'", table);
  const Column& even = linear.first().curves.at(1).grid;
  CHECK(even.at(51) - even.at(50) == near(even[1]));
}

TEST_CASE("models that share a response are drawn for the levels of all of them") {
  const Column x = generate(24, [](std::size_t row) { return static_cast<double>(row); });
  Factor kinds{{"new", "old"}, std::vector<std::uint32_t>(24, 1)};
  std::fill_n(kinds.codes.begin(), 12, 0);
  const std::string plan = R"plan(model = [
    { name = "common", formula = "y ~ b*x" },
    { name = "apart", formula = "y ~ b*x + c*(kind == 'old')" },
    { name = "logs", formula = "log(y) ~ a + b*x" }])plan";
  const Seen rivals =
      seen(plan, table_of(x).add("kind", kinds).add("y", with_noise(Column(24, 9), {1})));
  REQUIRE(rivals.group.regressions.size() == 2);
  CHECK(rivals.group.regressions[1].fits.at(0).fit == 2);
  CHECK(rivals.regression().levels ==
        std::vector<LevelLabels>{{{"kind", "new"}}, {{"kind", "old"}}});
  const Fit& apart = rivals.fits.fits.at(1);
  CHECK(rivals.first().curves.at(1).bands.back().fitted == near(23 * rivals.estimate("b")));
  CHECK(rivals.regression().fits.at(1).curves.at(1).bands.back().fitted ==
        near(23 * apart["b"].estimate + apart["c"].estimate));
}

TEST_CASE("a known sigma gives error bars, and standardized residuals however large") {
  const Column x = generate(30, [](std::size_t row) { return static_cast<double>(row); });
  const Column sigma =
      generate(30, [](std::size_t row) { return 1 + static_cast<double>(row % 4); });
  Column y = with_noise(x, sigma);
  y[7] += 200;
  const Seen line = seen("model.formula = 'y ~ a + b*x'\ndata.sigma = 's'",
                         table_of(x).add("y", y).add("s", sigma));
  CHECK(line.first().kind == RegressionFit::Residuals::standardized);
  for (std::size_t row = 0; row < 30; ++row) {
    CHECK(line.regression().dots.at(row).bar.upper == near(y[row] + sigma[row]));
    CHECK(line.first().residuals.at(row).lower ==
          near((y[row] - line.estimate("a") - line.estimate("b") * x[row]) / sigma[row], 1e-6));
  }
}

TEST_CASE("residuals are standardized by an sd that varies") {
  const Column x = generate(60, [](std::size_t row) { return 1 + static_cast<double>(row); });
  const Column y = with_noise(x, generate(60, [&](std::size_t row) { return x[row] / 10; }));
  const Seen fan =
      seen("model.formula = 'y ~ b*x'\nparameters.sd.formula = 's*x'", table_of(x).add("y", y));
  CHECK(fan.first().kind == RegressionFit::Residuals::standardized);
  CHECK(fan.first().residuals.at(40).lower ==
        near((y[40] / x[40] - fan.estimate("b")) / fan.estimate("s"), 1e-6));
}

TEST_CASE("proportions are the same from a table of trials and from single ones") {
  const Column dose{1, 2, 4, 8};
  const Column trials{39, 47, 42, 48};
  const Column dead{1, 5, 10, 22};
  Column x;
  Column y;
  for (std::size_t i = 0; i < dose.size(); ++i) {
    x.insert(x.end(), static_cast<std::size_t>(trials[i]), dose[i]);
    y.insert(y.end(), static_cast<std::size_t>(dead[i]), 1);
    y.resize(x.size());
  }
  const std::string plan =
      "model = { distribution = 'binomial', formula = 'y ~ logistic(a + b*x)' }\n";
  for (const Seen& each :
       {seen(plan + "data.trials = 'n'", table_of(dose).add("y", dead).add("n", trials)),
        seen(plan, table_of(x).add("y", y))}) {
    REQUIRE(each.regression().pooled.size() == 4);
    const Dot& dot = each.regression().pooled[2];
    CHECK(dot.lower == near(10.0 / 42));
    // R: prop.test(10, 42, correct = FALSE).
    CHECK(dot.bar.lower == near(0.1348096422));
    CHECK(dot.bar.upper == near(0.3852754387));
    const auto share_at = [&](double at) {
      return 1 / (1 + std::exp(-each.estimate("a") - each.estimate("b") * at));
    };
    CHECK(each.first().calibration.at(2).x == near(share_at(4)));
    CHECK(each.first().curves.at(0).bands.back().fitted == near(share_at(8)));
  }
}

TEST_CASE("expected frequencies add up the rows' own probabilities") {
  const Column x{1, 2, 3, 4, 5, 6, 7, 8};
  const Column y{0, 1, 0, 2, 4, 2, 3, 5};
  const Seen counts =
      seen("model = { distribution = 'poisson', formula = 'y ~ b*x' }", table_of(x).add("y", y));
  const Frequencies& table = counts.group.frequencies.at(0);
  CHECK(table.observed == Column{2, 1, 2, 1, 1, 1});
  double twos = 0;
  for (const double at : x) twos += std::exp(-17 * at / 36) * std::pow(17 * at / 36, 2) / 2;
  const Column& expected = table.expected.at(0).units;
  CHECK(expected.at(2) == near(twos, 1e-6));
  CHECK(std::reduce(expected.begin(), expected.end()) == near(8));
  CHECK_FALSE(table.is_open_below);
  CHECK(table.is_open_above);
}

TEST_CASE("frequencies allow for truncation, and no class cuts a censored row") {
  const Seen counts = seen(
      "model.distribution = 'poisson'\ndata = { interval = ['a', 'b'], count = 'n', truncate.lower "
      "= 1 }",
      Table()
          .add("a", Column{1, 2, 3, 5})
          .add("b", Column{1, 2, 4, infinity})
          .add("n", Column{30, 25, 20, 4}));
  const Frequencies& table = counts.group.frequencies.at(0);
  CHECK(table.edges == Column{-infinity, 1, 2, 4, infinity});
  CHECK(table.observed == Column{30, 25, 20, 4});
  const double mean = counts.estimate("mean");
  CHECK(table.expected.at(0).units.at(0) == near(79 * mean / std::expm1(mean)));
}

}  // namespace
}  // namespace nestim::test
