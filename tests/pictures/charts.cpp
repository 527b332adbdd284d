// The numbers behind the figures of lifetimes, response times, extremes and mixtures, against
// closed forms; and which of those figures a plan gets.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include <nestim/plan/figure_kinds.hpp>
#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/result/diagnostics.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

using ChartRole = ChartSeries::Role;
constexpr double z95 = 1.959963984540054;

struct Charted {
  Diagnostics diagnostics;
  Fits fits;

  Charted(const std::string& plan, Table table)
      : fits(fit(plan_of(plan), std::move(table), {}, {}, &diagnostics)) {}

  double operator[](std::string_view name) const { return fits.fits.at(0)[name].estimate; }
  std::string kinds() const {
    std::string text;
    for (const Chart& chart : diagnostics.chosen.at(0).charts)
      text.append(text.empty() ? "" : " ").append(name_of(chart.kind));
    return text;
  }
  const Chart& chart(Chart::Kind kind) const {
    const std::vector<Chart>& charts = diagnostics.chosen.at(0).charts;
    const auto found = std::ranges::find(charts, kind, &Chart::kind);
    REQUIRE(found != charts.end());
    return *found;
  }
};

// Those of series number `skipped` in that role.
const std::vector<ChartPoint>& points_in(const Chart& chart, ChartRole role, int skipped = 0) {
  const auto found = std::ranges::find_if(chart.series, [&](const ChartSeries& series) {
    return series.role == role && skipped-- == 0;
  });
  REQUIRE(found != chart.series.end());
  REQUIRE_FALSE(found->points.empty());
  return found->points;
}

double area_of_bars(const std::vector<ChartPoint>& bars) {
  double heights = 0;
  for (const ChartPoint& bar : bars) heights += bar.y;
  return heights * (bars[1].x - bars[0].x);
}

// Weibull lives at three stresses, censored at 150 `unit`s.
Table life_test(double unit = 1, bool is_reversed = false) {
  Column time = weibull_sample(90, 2, 5, 0);
  Column stress = generate(90, [](std::size_t row) { return static_cast<double>(2 + row % 3); });
  for (std::size_t row = 0; row < time.size(); ++row)
    time[row] = unit * std::min(150.0, time[row] * std::exp(0.8 * (3 - stress[row])));
  if (is_reversed) {
    std::ranges::reverse(time);
    std::ranges::reverse(stress);
  }
  const Column failed = generate(90, [&](std::size_t row) { return time[row] < 150 * unit; });
  return Table().add("time", time).add("stress", stress).add("failed", failed);
}

const std::string life_data =
    "data = { response = 'time', event = { column = 'failed', observed = 1 } }\n";
const std::string life_plan = life_data + R"toml(model.distribution = 'weibull'
parameters.scale.formula = 'exp(a + b*stress)'
inference = { intervals = 'wald', derived = { b10 = 'quantile(0.1)' }, at = { stress = 1 } }
)toml";

TEST_CASE("an accelerated life test: Weibull paper, and lines that reach the use conditions") {
  const Charted test(life_plan, life_test());
  CHECK(test.kinds() == "paper life-stress survival hazard");
  const auto quantile = [&](double p, double stress) {
    return std::exp(test["a"] + test["b"] * stress) * std::pow(-std::log1p(-p), 1 / test["shape"]);
  };

  const Chart& paper = test.chart(Chart::Kind::paper);
  REQUIRE(paper.strata.size() == 4);
  CHECK(paper.strata[0].levels == LevelLabels{{"stress", "2"}});
  CHECK(paper.strata[3].is_setting);
  const std::vector<ChartPoint>& scale = points_in(paper, ChartRole::scale);
  for (const ChartPoint& point : std::span(scale).subspan(1))
    CHECK((point.y - scale[0].y) * test["shape"] ==
          near(std::log(std::log1p(-point.x) / std::log1p(-scale[0].x)), 1e-6));
  for (const ChartPoint& point : points_in(paper, ChartRole::fitted, 3))
    CHECK(point.y == near(quantile(point.x, 1)));
  CHECK(points_in(paper, ChartRole::observed, 1).at(4).x == near(4.5 / 30));

  const Chart& lines = test.chart(Chart::Kind::life_stress);
  CHECK(points_in(lines, ChartRole::fitted).front().x == 1);
  for (const ChartPoint& point : points_in(lines, ChartRole::fitted, 2))
    CHECK(point.y == near(quantile(0.9, point.x)));
  const ChartPoint use = points_in(lines, ChartRole::setting).at(0);
  CHECK(use.lower == near(test.fits.fits[0]["b10"].lower, 1e-6));
  CHECK(use.upper == near(test.fits.fits[0]["b10"].upper, 1e-6));
  double units = 0;
  for (const ChartPoint& row : points_in(lines, ChartRole::rows)) units += row.count;
  CHECK(units == 90);
}

TEST_CASE("a model with a shape for each stress takes nothing from the charts of another") {
  const Charted alone(life_plan, life_test());
  const Charted both(life_data + R"toml(parameters.scale.formula = 'exp(a + b*stress)'
inference = { intervals = 'wald', derived = { b10 = 'quantile(0.1)' }, at = { stress = 1 } }
model = [{ name = 'common', distribution = 'weibull' },
         { name = 'separate', distribution = 'weibull', parameters.shape.per = 'stress' }]
)toml",
                     life_test());
  CHECK(both.kinds() == "paper life-stress life-stress survival hazard");
  const Chart& paper = both.chart(Chart::Kind::paper);
  std::vector<std::size_t> at_use;
  for (const ChartSeries& series : paper.series)
    if (paper.strata[series.stratum].is_setting) at_use.push_back(series.fit.value_or(9));
  CHECK(at_use == std::vector<std::size_t>{0});

  const Chart& lines = both.chart(Chart::Kind::life_stress);
  const Chart& expected = alone.chart(Chart::Kind::life_stress);
  CHECK(lines.strata.size() == 1);
  CHECK(lines.series.size() == expected.series.size());
  CHECK(points_in(lines, ChartRole::setting).at(0).upper ==
        near(points_in(expected, ChartRole::setting).at(0).upper));
}

TEST_CASE("an interval that would flatten life against stress does not set its range") {
  const Charted test(life_plan, life_test());
  Chart chart = test.chart(Chart::Kind::life_stress);
  const std::vector<FitKey> keys{{"weibull", {}}};
  const FigureContext context{test.fits, keys, Titles(test.diagnostics.figures)};
  const auto reach = [&] { return chart_figure(chart, context).plots.at(0).y.reaches; };
  ChartPoint& use =
      std::ranges::find(chart.series, ChartRole::setting, &ChartSeries::role)->points[0];
  use.upper = 2 * reach().at(1);
  CHECK(reach().at(1) == use.upper);
  use.upper = 1e17;
  CHECK(reach().at(1) < 1e5);
}

TEST_CASE("the levels of a computed stress go by its source, in each of several models") {
  const Charted test(R"toml([data]
response = 'time'
event = 'failed == 1'
compute = { x = '1/stress' }
[inference]
derived = { b10 = 'quantile(0.1)' }
at = { stress = [1, 1.5] }
[[model]]
name = 'constant'
distribution = 'exponential'
[[model]]
name = 'inverse'
distribution = 'exponential'
formula = 'time ~ exp(a + b*x)'
)toml",
                     life_test());
  const Chart& paper = test.chart(Chart::Kind::paper);
  CHECK(paper.strata.at(0).levels == LevelLabels{{"stress", "2"}});
  CHECK(paper.strata.at(4).levels == LevelLabels{{"stress", "1.5"}});
  const Chart& lines = test.chart(Chart::Kind::life_stress);
  CHECK(lines.strata.size() == 1);
  CHECK(points_in(lines, ChartRole::setting, 0)[0].y == near(-test["scale"] * std::log(0.9)));
  CHECK(points_in(lines, ChartRole::setting, 3)[0].y ==
        near(test.fits.fits.at(1)["b10[1.5]"].estimate));
}

TEST_CASE("charts follow the response's units, and ignore the order of the rows") {
  const Charted plain(life_plan, life_test());
  const Charted other(life_plan, life_test(1e6, true));
  for (const ChartRole role : {ChartRole::observed, ChartRole::fitted}) {
    const auto& first = points_in(plain.chart(Chart::Kind::survival), role, 1);
    const auto& second = points_in(other.chart(Chart::Kind::survival), role, 1);
    REQUIRE(first.size() == second.size());
    for (std::size_t i = 1; i + 1 < first.size(); ++i) {
      CHECK(second[i].x == near(1e6 * first[i].x));
      CHECK(second[i].lower == near(first[i].lower, 1e-4));
    }
  }
}

TEST_CASE("under delayed entry, survival and hazard are the exponential's closed forms") {
  const Column entry =
      generate(200, [](std::size_t row) { return 20.0 + static_cast<double>(row % 40); });
  Column time = weibull_sample(200, 1, 8, 0);
  const double mean = std::accumulate(time.begin(), time.end(), 0.0) / 200;
  for (std::size_t row = 0; row < time.size(); ++row) time[row] += entry[row];
  const Charted late(
      "data = { response = 'x', truncate = { lower = 'entry' } }\nmodel.distribution = "
      "'exponential'",
      table_of(time).add("entry", entry));
  const Chart& survival = late.chart(Chart::Kind::survival);
  for (const ChartPoint& point : points_in(survival, ChartRole::fitted))
    CHECK(point.y == near(std::exp((20 - point.x) / mean), 1e-5));
  const double first = std::ranges::min(time);
  const auto at_risk =
      static_cast<double>(std::ranges::count_if(entry, [&](double x) { return x < first; }));
  CHECK(points_in(survival, ChartRole::observed).at(1).y == near(1 - 1 / at_risk));
  // The paper is of all units, of which the fit says how many failed before the first entry.
  CHECK(points_in(late.chart(Chart::Kind::paper), ChartRole::observed).at(0).x ==
        near(1 - std::exp(-20 / mean) * (1 - 0.5 / at_risk), 1e-5));
  for (const ChartPoint& point : points_in(late.chart(Chart::Kind::hazard), ChartRole::fitted)) {
    CHECK(point.y == near(1 / mean, 1e-5));
    CHECK(point.upper == near(std::exp(z95 / std::sqrt(200)) / mean, 1e-5));
  }
}

TEST_CASE("a covariate with many values is averaged over") {
  const Column age = generate(60, [](std::size_t row) { return static_cast<double>(row) / 30; });
  Column time = weibull_sample(60, 1, 3, 0);
  for (std::size_t row = 0; row < time.size(); ++row) time[row] *= std::exp(-age[row]);
  const Charted cohort(
      "model = { distribution = 'exponential', formula = 'x ~ exp(a + b*age)' }\n"
      "figures.show = ['paper', 'survival']",
      table_of(time).add("age", age));
  const auto mean_survival = [&](double x) {
    double sum = 0;
    for (const double each : age) sum += std::exp(-x / std::exp(cohort["a"] + cohort["b"] * each));
    return sum / 60;
  };
  CHECK(cohort.chart(Chart::Kind::survival).averaged == std::vector<std::string>{"age"});
  for (const ChartPoint& point : points_in(cohort.chart(Chart::Kind::survival), ChartRole::fitted))
    CHECK(point.y == near(mean_survival(point.x)));
  for (const ChartPoint& point : points_in(cohort.chart(Chart::Kind::paper), ChartRole::fitted))
    CHECK(1 - mean_survival(point.y) == near(point.x));
}

TEST_CASE("return levels are the closed form, with the interval of that quantile") {
  RandomStream random(4);
  const Column maxima = generate(80, [&](std::size_t) {
    return 30 + 5 * (std::pow(-std::log(random.uniform()), -0.1) - 1) / 0.1;
  });
  const Charted floods("model.distribution = 'gev'", table_of(maxima));
  CHECK(floods.kinds() == "return-levels");
  const Fit& gev = floods.fits.fits[0];
  const double shape = floods["shape"];
  const Chart& chart = floods.chart(Chart::Kind::return_levels);
  for (const ChartPoint& point : points_in(chart, ChartRole::fitted)) {
    // Coles (2001), equations 3.10 and 3.11.
    const double y = -std::log1p(-1 / point.x);
    const double reduced = (std::pow(y, -shape) - 1) / shape;
    const std::array slopes{
        1.0, reduced, -floods["scale"] * (reduced + std::pow(y, -shape) * std::log(y)) / shape};
    double variance = 0;
    for (std::size_t i = 0; i < 9; ++i)
      variance += slopes[i / 3] * gev.covariance[i] * slopes[i % 3];
    CHECK(point.y == near(floods["location"] + floods["scale"] * reduced));
    CHECK(point.upper - point.y == near(z95 * std::sqrt(variance), 1e-6));
  }
  CHECK(points_in(chart, ChartRole::observed).back().x == near(160));
  CHECK(points_in(chart, ChartRole::observed).back().y == std::ranges::max(maxima));

  const std::string gumbel = "model.distribution = 'gumbel-max'\n";
  CHECK(Charted(gumbel, table_of(maxima)).kinds() == "");
  CHECK(
      Charted(gumbel + "inference.derived.century = 'quantile(0.99)'", table_of(maxima)).kinds() ==
      "return-levels");
}

TEST_CASE("components are their weights times their densities") {
  RandomStream random(6);
  const Column x = generate(
      150, [&](std::size_t row) { return (row % 3 == 0 ? 8 : 0) + standard_normal(random); });
  const Charted mixed("model.distribution = 'mixture(normal, normal)'", table_of(x));
  CHECK(mixed.kinds() == "components");
  const Chart& chart = mixed.chart(Chart::Kind::components);
  const auto& second = points_in(chart, ChartRole::component, 1);
  for (std::size_t i = 0; i < second.size(); ++i) {
    const double z = (second[i].x - mixed["mean_2"]) / mixed["sd_2"];
    CHECK(second[i].y == doctest::Approx(mixed["weight_2"] * std::exp(-z * z / 2) / mixed["sd_2"] /
                                         std::sqrt(2 * std::numbers::pi)));
    CHECK(points_in(chart, ChartRole::component)[i].y + second[i].y ==
          near(points_in(chart, ChartRole::fitted)[i].y));
  }
  CHECK(area_of_bars(points_in(chart, ChartRole::bars)) == near(1));
}

TEST_CASE("quantiles of conditions, and their means over participants") {
  const Column rt = weibull_sample(120, 2, 9);
  Table table = table_of(rt);
  table.add("id", generate(120, [](std::size_t row) { return row < 60 ? 1 : 2; }));
  table.add("cue", generate(120, [](std::size_t row) { return static_cast<double>(row % 2); }));
  const Charted study(
      "data = { response = 'x', by = ['id'] }\nmodel.distribution = 'normal'\n"
      "parameters.mean.per = 'cue'\nfigures.show = ['usual', 'quantiles']",
      table);
  CHECK(study.kinds() == "conditions quantiles");
  // Of 30 values, the 10% quantile lies half way from the third to the fourth.
  const auto observed = [&](std::size_t first_row) {
    Column own = generate(30, [&](std::size_t i) { return rt[first_row + 2 * i]; });
    std::ranges::sort(own);
    return (own[2] + own[3]) / 2;
  };
  const auto fitted = [&](std::size_t group) {
    const Fit& own = study.fits.fits.at(group);
    return own["mean[1]"].estimate - 1.2815515655 * own["sd"].estimate;
  };
  const Chart& first = study.chart(Chart::Kind::quantiles);
  CHECK(points_in(first, ChartRole::observed, 1)[0].x == near(observed(1)));
  CHECK(points_in(first, ChartRole::fitted, 1)[0].x == near(fitted(0)));
  const Chart& all = study.diagnostics.charts.at(0);
  CHECK(points_in(all, ChartRole::observed, 1)[0].x == near((observed(1) + observed(61)) / 2));
  CHECK(points_in(all, ChartRole::fitted, 1)[0].x == near((fitted(0) + fitted(1)) / 2));
  CHECK(points_in(all, ChartRole::pairs, 1).size() == 10);
}

TEST_CASE("each choice of a diffusion has its own probability") {
  RandomStream random(12);
  Column rt(200, 0.3);
  Column side(rt.size());
  constexpr double step = 1e-3;
  for (std::size_t row = 0; row < rt.size(); ++row) {
    double place = 0.6;
    for (; place > 0 && place < 1.2; rt[row] += step)
      place += step + std::sqrt(step) * standard_normal(random);
    side[row] = place > 0;
  }
  const Charted trials(
      "data = { response = 'x', choice = { column = 'side', upper = 1 } }\n"
      "model.distribution = 'wiener'",
      table_of(rt).add("side", side));
  CHECK(trials.kinds() == "choices quantiles");
  const double rate = -2 * trials["drift"] * trials["boundary"];
  const double upper = std::expm1(rate * trials["bias"]) / std::expm1(rate);
  const double seen = std::accumulate(side.begin(), side.end(), 0.0) / 200;
  const Chart& quantiles = trials.chart(Chart::Kind::quantiles);
  CHECK(points_in(quantiles, ChartRole::fitted, 0)[2].y == near((1 - upper) / 2, 1e-6));
  CHECK(points_in(quantiles, ChartRole::fitted, 1)[2].y == near(upper / 2, 1e-6));
  CHECK(points_in(quantiles, ChartRole::observed, 1)[2].y == near(seen / 2));

  const Chart& choices = trials.chart(Chart::Kind::choices);
  CHECK(choices.choices == std::vector<std::string>{"0", "1"});
  const std::vector<ChartPoint>& bars = points_in(choices, ChartRole::bars, 1);
  double in_bars = 0;
  for (std::size_t row = 0; row < rt.size(); ++row)
    in_bars += rt[row] <= bars.back().x ? side[row] : 0;
  CHECK(area_of_bars(bars) == near(in_bars / 200));
  CHECK(area_of_bars(bars) + area_of_bars(points_in(choices, ChartRole::bars)) + choices.beyond ==
        near(1));
  // The trapezoid rule, up to the fitted median of that choice.
  const double median = points_in(quantiles, ChartRole::fitted, 1)[2].x;
  const auto& density = points_in(choices, ChartRole::fitted, 1);
  double area = 0;
  for (std::size_t i = 1; density.at(i - 1).x < median; ++i)
    area +=
        (density[i - 1].y + density[i].y) / 2 * (std::min(median, density[i].x) - density[i - 1].x);
  CHECK(area == near(upper / 2, 0.01));
}

TEST_CASE("a plan may ask for any chart by name, and gets those that its model has") {
  std::string show = "figures.show = [";
  for (const std::string_view kind : figure_kinds) show.append("'").append(kind).append("',");
  CHECK(Charted(life_plan + show + "]", life_test()).kinds() ==
        "paper life-stress survival hazard return-levels conditions quantiles");
  CHECK(Charted(life_plan + "figures.show = ['hazard']", life_test()).kinds() == "hazard");
  CHECK(Charted("model.formula = 'time ~ a + b*stress'", life_test()).kinds() == "");
}

}  // namespace
}  // namespace nestim::test
