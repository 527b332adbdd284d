// Quantiles against their probabilities: probability paper and return levels. Meeker and Escobar
// (1998), Statistical Methods for Reliability Data, chapters 6 and 11; Coles (2001), chapter 3.
#include <algorithm>
#include <cmath>

#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

constexpr std::size_t positions_in_a_chart = 600, most_positions_of_a_stratum = 250;
constexpr std::size_t points_of_a_line = 41;
constexpr std::ptrdiff_t most_lines_of_settings = 3;
constexpr Link log_odds{{0, 1}};

// Each stratum's values, as y, at their plotting positions. Truncated data cannot say how much lies
// outside their window, so there each fit has its own.
void add_positions(Scene& scene, Chart& chart) {
  const std::size_t most =
      std::min(most_positions_of_a_stratum, positions_in_a_chart / scene.strata.list.size());
  for (std::size_t index = 0; index < scene.strata.list.size(); ++index) {
    const StratumRows& stratum = scene.strata.list[index];
    const std::optional<LifeTable> table = scene.table_of(stratum, chart);
    if (!table) continue;
    const std::vector<Xy> all = plotting_positions(table->masses());
    chart.is_thinned = chart.is_thinned || all.size() > most;
    for (Population& population : scene.populations) {
      const double below = 1 - population.survival(stratum, stratum.window.lower);
      const double recorded = population.recorded(stratum);
      ChartSeries series{ChartSeries::Role::observed, index, population.index()};
      for (const auto& [value, position] : thin_positions(all, most))
        series.points.push_back({below + recorded * position, value});
      chart.series.push_back(std::move(series));
    }
  }
}

// In log-odds: of the positions so far, the middle, and the quantiles that the plan asks for.
Interval reach_of(const Scene& scene, const Chart& chart) {
  std::vector<double> probabilities = scene.asked_probabilities();
  for (const ChartSeries& series : chart.series)
    for (const ChartPoint& point : series.points) probabilities.push_back(point.x);
  if (chart.lacks_observed) probabilities.insert(probabilities.end(), {0.05, 0.95});
  Interval reach{0, 0};
  for (const double probability : probabilities)
    if (const double odds = log_odds(probability); std::isfinite(odds))
      reach = {std::min(reach.lower, odds), std::max(reach.upper, odds)};
  return reach;
}

void add_quantile_lines(Scene& scene, Interval reach, Chart& chart) {
  const auto add = [&](Population& population, const StratumRows& stratum, std::size_t index) {
    ChartSeries line{ChartSeries::Role::fitted, index, population.index()};
    for (const double odds : grid_over(reach, points_of_a_line))
      line.points.push_back(population.quantile_point(stratum, log_odds.inverse(odds)));
    chart.series.push_back(std::move(line));
  };
  for (std::size_t index = 0; index < scene.strata.list.size(); ++index)
    for (Population& population : scene.populations)
      add(population, scene.strata.list[index], index);
  const auto has_room = [&](const Population& population) {
    const auto is_known = [&](const StratumRows& each) { return population.is_known_at(each); };
    return std::ranges::count_if(scene.settings, is_known) <= most_lines_of_settings;
  };
  for (const StratumRows& setting : scene.settings) {
    const std::size_t before = chart.series.size();
    for (Population& population : scene.populations)
      if (population.is_known_at(setting) && has_room(population))
        add(population, setting, chart.strata.size());
    if (chart.series.size() > before) chart.strata.push_back(setting.name);
  }
}

// A probability stands as high as its quantile in one cohort of the largest stratum. For a family
// of location and scale, or the logarithm of one, every cohort gives the same paper.
ChartSeries scale_of(const Scene& scene, Population& population, Interval reach,
                     bool is_logarithmic) {
  const std::vector<Cohort>& cohorts =
      std::ranges::max_element(scene.strata.list, {}, [](const StratumRows& stratum) {
        return stratum.rows.size();
      })->cohorts;
  StratumRows reference{.name = {}, .cohorts = {cohorts[cohorts.size() / 2]}};
  reference.cohorts[0].share = 1;
  const SupportEnd& end = population.problem().distribution.end(Side::lower);
  const double start =
      end.kind == SupportEnd::Kind::parameter ? population.argument(reference, end.parameter) : 0;
  ChartSeries scale{ChartSeries::Role::scale, 0, population.index()};
  for (const double odds : grid_over(reach, 2 * points_of_a_line - 1)) {
    const double probability = log_odds.inverse(odds);
    const double quantile = population.where_survival_is(reference, 1 - probability);
    const double height = is_logarithmic ? std::log(quantile - start) : quantile;
    if (std::isfinite(height)) scale.points.push_back({probability, height});
  }
  return scale;
}

}  // namespace

Chart paper_chart(Scene& scene) {
  constexpr double margin = 0.75;  // in log-odds
  Chart chart = scene.blank(Chart::Kind::paper);
  chart.is_logarithmic = scene.is_logarithmic();
  add_positions(scene, chart);
  Interval reach = reach_of(scene, chart);
  reach = {reach.lower - margin, reach.upper + margin};
  add_quantile_lines(scene, reach, chart);
  for (Population& population : scene.populations)
    chart.series.push_back(scale_of(scene, population, reach, chart.is_logarithmic));
  return chart;
}

Chart return_level_chart(Scene& scene) {
  constexpr double further = 5;  // times the longest period that was seen or asked for
  constexpr double least_probability = 0.01;
  Chart chart = scene.blank(Chart::Kind::return_levels);
  add_positions(scene, chart);
  const Interval reach = reach_of(scene, chart);
  add_quantile_lines(
      scene, {std::max(reach.lower, log_odds(least_probability)), reach.upper + std::log(further)},
      chart);
  for (ChartSeries& series : chart.series)
    for (ChartPoint& point : series.points) point.x = 1 / (1 - point.x);
  return chart;
}

}  // namespace nestim
