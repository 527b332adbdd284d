// Survival and hazard, as fitted and as the data alone estimate them.
#include <algorithm>
#include <cmath>

#include <nestim/inference/cutoff.hpp>
#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

constexpr std::size_t points_of_a_curve = 100;

// Drops a point that is within a `most`th of the plot, both ways, of the last that it kept.
void thin_steps(std::vector<ChartPoint>& points, std::size_t most, Chart& chart) {
  if (points.size() <= most) return;
  chart.is_thinned = true;
  const double width = (points.back().x - points.front().x) / static_cast<double>(most);
  const double height = (points.front().y - points.back().y) / static_cast<double>(most);
  std::vector<ChartPoint> kept{points.front()};
  for (const ChartPoint& point : points)
    if (point.x - kept.back().x > width || kept.back().y - point.y > height ||
        &point == &points.back())
      kept.push_back(point);
  points = std::move(kept);
}

// From the first entry or the start of the support, to the last time that was seen.
Interval times_of(const Scene& scene, const StratumRows& stratum, bool is_logarithmic) {
  Interval times = scene.range_of(stratum, is_logarithmic);
  const double lower = stratum.window.lower;
  const double start = scene.problem().is_positive() ? std::max(lower, 0.0) : lower;
  if (is_logarithmic ? start > 0 : std::isfinite(start)) times.lower = start;
  return times;
}

bool is_time_logarithmic(const Scene& scene, const Chart& chart) {
  return find_entry(scene.figures.is_logarithmic, chart.response) && scene.is_logarithmic();
}

void add_observed_survival(const LifeTable& table, double start, double critical, std::size_t index,
                           Chart& chart) {
  constexpr std::size_t most_steps = 300;
  constexpr std::size_t most_marks = 60;
  ChartSeries steps{ChartSeries::Role::observed, index, {}, {{start, 1, 1, 1, 0}}};
  for (const LifeTable::Step& step : table.steps)
    steps.points.push_back(with_interval(step, critical));
  if (ChartPoint end = steps.points.back(); end.x < table.last) {
    end.x = table.last;
    end.count = 0;
    steps.points.push_back(end);
  }
  thin_steps(steps.points, most_steps, chart);
  ChartSeries marks{ChartSeries::Role::censored, index, {}, table.censored};
  thin_steps(marks.points, most_marks, chart);
  chart.series.insert(chart.series.end(), {steps, marks});
}

// The mean hazard over stretches of time that hold equally many failures.
ChartSeries observed_hazard(const LifeTable& table, double start, std::size_t index) {
  constexpr double least_failures = 10;  // which give it to within a third
  constexpr double most_stretches = 10;
  double failures = 0;
  for (const LifeTable::Step& step : table.steps) failures += step.failures;
  const double stretches = std::min(most_stretches, std::floor(failures / least_failures));
  ChartSeries series{ChartSeries::Role::observed, index};
  Xy from{start, 1};
  double seen = 0;
  double counted = 0;
  for (const LifeTable::Step& step : table.steps) {
    seen += step.failures;
    const auto done = [&](double so_far) { return std::floor(stretches * so_far / failures); };
    if (done(seen) == done(counted) || step.survival == 0 || step.mass.upper <= from.x) continue;
    const double rate = std::log(from.y / step.survival) / (step.mass.upper - from.x);
    for (const double x : {from.x, step.mass.upper})
      series.points.push_back({.x = x, .y = rate, .count = seen - counted});
    from = {step.mass.upper, step.survival};
    counted = seen;
  }
  return series;
}

void add_hazards_of_components(Population& population, const StratumRows& stratum,
                               const ChartSeries& whole, Chart& chart) {
  const std::size_t count = population.problem().distribution.components().size();
  if (count < 2) return;
  const std::size_t first = chart.series.size();
  for (std::size_t k = 0; k < count; ++k)
    chart.series.push_back({ChartSeries::Role::component, whole.stratum, whole.fit, {}, k});
  for (const ChartPoint& point : whole.points) {
    const std::vector<double> parts = population.densities(stratum, point.x);
    const double survival = population.survival(stratum, point.x);
    for (std::size_t k = 0; k < count; ++k)
      chart.series[first + k].points.push_back({point.x, parts[k] / survival});
  }
}

}  // namespace

Chart survival_chart(Scene& scene) {
  Chart chart = scene.blank(Chart::Kind::survival);
  chart.is_logarithmic = is_time_logarithmic(scene, chart);
  const double critical = Cutoff(scene.plan().inference.level).critical();
  for (std::size_t index = 0; index < scene.strata.list.size(); ++index) {
    const StratumRows& stratum = scene.strata.list[index];
    const Interval times = times_of(scene, stratum, chart.is_logarithmic);
    if (const std::optional<LifeTable> table = scene.table_of(stratum, chart))
      add_observed_survival(*table, times.lower, critical, index, chart);
    for (Population& population : scene.populations) {
      ChartSeries line{ChartSeries::Role::fitted, index, population.index()};
      for (const double x : grid_over(times, points_of_a_curve, chart.is_logarithmic))
        line.points.push_back(population.survival_point(stratum, x));
      chart.series.push_back(std::move(line));
    }
  }
  return chart;
}

Chart hazard_chart(Scene& scene) {
  Chart chart = scene.blank(Chart::Kind::hazard);
  chart.is_logarithmic = is_time_logarithmic(scene, chart);
  for (std::size_t index = 0; index < scene.strata.list.size() && !scene.populations.empty();
       ++index) {
    const StratumRows& stratum = scene.strata.list[index];
    const Interval times = times_of(scene, stratum, chart.is_logarithmic);
    // Data that end at a limit have a hazard of their own, which is not the population's.
    if (const std::optional<LifeTable> table = scene.table_of(stratum, chart);
        table && stratum.window.upper == infinity)
      chart.series.push_back(observed_hazard(*table, times.lower, index));
    for (Population& population : scene.populations) {
      ChartSeries line{ChartSeries::Role::fitted, index, population.index()};
      for (const double x : grid_over(times, points_of_a_curve, chart.is_logarithmic))
        if (x > times.lower) line.points.push_back(population.hazard_point(stratum, x));
      if (scene.strata.list.size() == 1)
        add_hazards_of_components(population, stratum, line, chart);
      chart.series.push_back(std::move(line));
    }
  }
  return chart;
}

}  // namespace nestim
