// Histograms under fitted densities: of conditions, of choices and of components.
#include <algorithm>
#include <cmath>

#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

// Bars that serve every stratum.
Histogram common_bars(const Scene& scene, Chart& chart) {
  StratumRows all{.name = {}, .window = scene.strata.list.front().window};
  double units = 0;
  for (const StratumRows& stratum : scene.strata.list)
    all.rows.insert(all.rows.end(), stratum.rows.begin(), stratum.rows.end());
  for (const std::size_t row : all.rows) units += scene.sample.count(row);
  const std::optional<LifeTable> table = scene.table_of(all, chart);
  if (!table) return {};
  // The usual width suits one peak: eight times the units halve it.
  if (chart.kind == Chart::Kind::components) units *= 8;
  // Each count gets a bar of its own, as far as there is room.
  Histogram bars = histogram_of(
      table->masses(),
      chart.is_discrete ? +infinity : units / static_cast<double>(scene.strata.list.size()));
  chart.beyond = bars.beyond - table->survival();
  return bars;
}

std::vector<double> grid_under(const Histogram& bars, Interval window, const Problem& problem) {
  const bool is_discrete = problem.distribution.is_discrete();
  if (problem.is_positive()) window.lower = std::max(0.0, window.lower);
  constexpr std::size_t points = 160;
  const double last = bars.first + bars.width * static_cast<double>(bars.densities.size() + 1);
  std::vector<double> grid = grid_over(
      {std::max(bars.first - bars.width, window.lower), std::min(last, window.upper)}, points);
  if (!is_discrete) return grid;
  for (double& x : grid) x = std::round(x);
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  std::erase_if(grid, [&](double x) { return x < window.lower || x > window.upper; });
  return grid;
}

ChartSeries bars_of(const LifeTable& table, Histogram bars) {
  fill_bars(table.masses(), bars);
  ChartSeries series{ChartSeries::Role::bars};
  bars.densities.push_back(0);
  std::vector<ChartPoint>& points = series.points;
  for (const double density : bars.densities)
    points.push_back({bars.first + bars.width * static_cast<double>(points.size()), density});
  // Where observation ends, so does the last whole bar, which takes in the rest.
  const auto beyond = std::ranges::upper_bound(points, table.last, {}, &ChartPoint::x);
  if (table.survival() == 0 || beyond == points.end() || beyond - points.begin() < 2) return series;
  beyond[-2].y = (beyond[-2].y + beyond[-1].y) * bars.width / (table.last - beyond[-2].x);
  beyond[-1] = {table.last, 0};
  points.erase(beyond, points.end());
  return series;
}

Chart density_chart(Scene& scene, Chart::Kind kind,
                    const std::vector<Population::Choice>& choices) {
  Chart chart = scene.blank(kind);
  const Histogram bars = common_bars(scene, chart);
  for (std::size_t index = 0; index < scene.strata.list.size() && !bars.densities.empty();
       ++index) {
    const StratumRows& stratum = scene.strata.list[index];
    for (const Population::Choice& choice : choices) {
      if (const std::optional<LifeTable> table = scene.table_of(stratum, chart, choice)) {
        ChartSeries& series = chart.series.emplace_back(bars_of(*table, bars));
        series.stratum = index;
        series.part = choice;
      }
      for (Population& population : scene.populations) {
        const double recorded = population.recorded(stratum);
        ChartSeries line{ChartSeries::Role::fitted, index, population.index(), {}, choice};
        for (const double x : grid_under(bars, stratum.window, population.problem()))
          line.points.push_back({x, population.density(stratum, x, choice) / recorded});
        chart.series.push_back(std::move(line));
      }
    }
  }
  return chart;
}

}  // namespace

Chart condition_chart(Scene& scene) {
  return density_chart(scene, Chart::Kind::conditions, {std::nullopt});
}

Chart choice_chart(Scene& scene) {
  return density_chart(scene, Chart::Kind::choices, scene.choices());
}

Chart component_chart(Scene& scene) {
  Chart chart = density_chart(scene, Chart::Kind::components, {std::nullopt});
  std::vector<ChartSeries> parts;
  for (const ChartSeries& whole : chart.series) {
    if (!whole.fit) continue;
    Population& population = *std::ranges::find(scene.populations, *whole.fit, &Population::index);
    const std::size_t count = population.problem().distribution.components().size();
    if (count < 2) continue;
    const StratumRows& stratum = scene.strata.list[whole.stratum];
    const double recorded = population.recorded(stratum);
    const std::size_t first = parts.size();
    for (std::size_t k = 0; k < count; ++k)
      parts.push_back({ChartSeries::Role::component, whole.stratum, whole.fit, {}, k});
    for (const ChartPoint& point : whole.points) {
      const std::vector<double> densities = population.densities(stratum, point.x);
      for (std::size_t k = 0; k < count; ++k)
        parts[first + k].points.push_back({point.x, densities[k] / recorded});
    }
  }
  if (parts.empty()) chart.series.clear();
  chart.series.insert(chart.series.end(), parts.begin(), parts.end());
  return chart;
}

}  // namespace nestim
