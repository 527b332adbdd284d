// The response along one covariate: life against stress, and the curves of components.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

constexpr std::size_t points_along = 33;
constexpr std::size_t rows_in_a_chart = 1200;

using Populations = std::span<const std::reference_wrapper<Population>>;

// Equal rows are one point. Of too many, an even spread is kept.
std::vector<ChartPoint> merged_rows(const Scene& scene, std::span<const std::size_t> rows,
                                    const std::string& predictor, std::size_t most, Chart& chart) {
  const Sample& sample = scene.sample;
  const std::span<const double> values = scene.values_of(predictor);
  std::map<std::array<double, 3>, double> counts;
  for (const std::size_t row : rows)
    counts[{values[row], sample.response[row], sample.upper_end(row)}] += sample.count(row);
  const std::vector<std::pair<std::array<double, 3>, double>> merged(counts.begin(), counts.end());
  std::vector<std::size_t> all(merged.size());
  std::iota(all.begin(), all.end(), 0);
  chart.is_thinned = chart.is_thinned || all.size() > most;
  std::vector<ChartPoint> points;
  for (const std::size_t i : spread_of(all, most)) {
    const auto [x, lower, upper] = merged[i].first;
    points.push_back({x, lower == upper ? lower : not_a_number, lower, upper, merged[i].second});
  }
  return points;
}

// Gives its strata those of the other columns, and returns the grid, which reaches the settings.
std::vector<double> lay_along(const Scene& scene, const Strata& others,
                              const std::string& predictor, Chart& chart) {
  chart.covariate = predictor;
  chart.averaged = others.averaged;
  chart.strata.clear();
  for (const StratumRows& stratum : others.list) chart.strata.push_back(stratum.name);
  const std::span<const double> values = scene.values_of(predictor);
  const auto [least, most] = std::ranges::minmax(values);
  Interval range{least, most};
  for (const StratumRows& setting : scene.settings)
    if (const double* x = find_entry(setting.given, predictor))
      range = {std::min(range.lower, *x), std::max(range.upper, *x)};
  const bool* given = find_entry(scene.figures.is_logarithmic, chart.covariate);
  chart.is_covariate_logarithmic = range.lower > 0 && (given ? *given : is_geometric(values));
  return grid_over(range, points_along, chart.is_covariate_logarithmic);
}

// The stratum at another value of one predictor.
StratumRows moved_to(const StratumRows& stratum, const std::string& predictor, double x) {
  StratumRows moved{stratum.name, {}, stratum.cohorts, {{predictor, x}}};
  moved.given.insert(moved.given.end(), stratum.given.begin(), stratum.given.end());
  return moved;
}

void add_lines_along(Populations populations, const StratumRows& stratum, std::size_t index,
                     const std::string& predictor, std::span<const double> grid, Chart& chart) {
  const double tail = chart.probability == 0.5 ? 0.1 : chart.probability;
  for (Population& population : populations) {
    if (stratum.name.is_setting && !population.is_known_at(stratum)) continue;
    for (const double probability : {tail, 0.5, 1 - tail}) {
      ChartSeries line{ChartSeries::Role::fitted, index, population.index(), {}, {}, probability};
      for (const double x : grid) {
        line.points.push_back(
            population.quantile_point(moved_to(stratum, predictor, x), probability));
        line.points.back().x = x;
      }
      chart.series.push_back(std::move(line));
    }
  }
}

// Where a component lies, if the parameter that a formula would describe is in the response's
// units.
double place_of_component(Population& population, const StratumRows& stratum, std::size_t k) {
  const Distribution& family = population.problem().distribution;
  const nestim_component& component = family.components()[k];
  const nestim_end& end = component.ends[NESTIM_LOWER];
  const double value = population.argument(stratum, component.described);
  const std::uint32_t role = family.parameters()[component.described].role;
  if (role == NESTIM_LOCATION) return value;
  const double start =
      end.kind == NESTIM_END_PARAMETER ? population.argument(stratum, end.parameter) : 0;
  if (role == NESTIM_LOG_SCALE) return start + std::exp(value);
  return role == NESTIM_SCALE ? start + value : not_a_number;
}

// An exact row belongs to its likeliest component, and any other to none.
std::vector<std::vector<std::size_t>> rows_by_component(const Sample& sample,
                                                        Population& population,
                                                        const StratumRows& stratum) {
  std::vector<std::vector<std::size_t>> sets(population.problem().distribution.components().size() +
                                             1);
  StratumRows one{.name = {}, .cohorts = {{0, 1}}};
  for (const std::size_t row : stratum.rows) {
    std::size_t likeliest = sets.size() - 1;
    if (sample.response[row] == sample.upper_end(row)) {
      one.cohorts[0].row = row;

      const std::vector<double> parts = population.densities(one, sample.response[row]);
      likeliest = static_cast<std::size_t>(std::ranges::max_element(parts) - parts.begin());
    }
    sets[likeliest].push_back(row);
  }
  return sets;
}

Chart life_stress_chart(const Scene& scene, Populations populations, const std::string& predictor) {
  Chart chart = scene.blank(Chart::Kind::life_stress);
  chart.is_logarithmic = scene.is_logarithmic();
  const std::vector<double> asked = scene.asked_probabilities();
  chart.probability = asked.empty() ? 0.5 : asked.front();
  const Strata others = strata_of(scene.rivals, predictor);
  const std::vector<double> grid = lay_along(scene, others, predictor, chart);
  for (std::size_t index = 0; index < others.list.size(); ++index) {
    const StratumRows& stratum = others.list[index];
    chart.series.push_back(
        {ChartSeries::Role::rows, index, std::nullopt,
         merged_rows(scene, stratum.rows, predictor, rows_in_a_chart / others.list.size(), chart)});
    add_lines_along(populations, stratum, index, predictor, grid, chart);
  }

  std::string source = predictor;
  for (const DrawnFit& drawn : scene.rivals)
    if (source == predictor) source = source_of(drawn, predictor);
  // A setting lies on the lines of its other columns, which the data may not have had.
  for (const StratumRows& setting : scene.settings) {
    const double* x = find_entry(setting.given, predictor);
    if (!x) continue;
    Stratum name = setting.name;
    std::erase_if(name.levels, [&](const auto& level) {
      return level.first == predictor || level.first == source;
    });
    const auto known = std::ranges::find_if(chart.strata, [&](const Stratum& stratum) {
      return std::ranges::is_permutation(stratum.levels, name.levels);
    });
    const auto index = static_cast<std::size_t>(known - chart.strata.begin());
    if (known == chart.strata.end()) {
      chart.strata.push_back(name);
      add_lines_along(populations, setting, index, predictor, grid, chart);
    }
    for (Population& population : populations) {
      if (!population.is_known_at(setting)) continue;
      ChartPoint point = population.quantile_point(setting, chart.probability);
      point.x = *x;
      chart.series.push_back(
          {ChartSeries::Role::setting, index, population.index(), {point}, {}, chart.probability});
    }
  }
  return chart;
}

// The columns, besides the predictor, by which one model alone would split the rows.
std::set<std::string> columns_beside(const DrawnFit& drawn, const std::string& predictor) {
  const Strata strata = strata_of({&drawn, 1}, predictor);
  std::set<std::string> columns;
  if (!strata.list.empty())
    for (const auto& level : strata.list.front().name.levels) columns.insert(level.first);
  return columns;
}

}  // namespace

std::vector<Chart> life_stress_charts(Scene& scene, const std::string& predictor) {
  std::map<std::set<std::string>, std::size_t> numbers;
  std::vector<std::vector<DrawnFit>> sets;
  for (const DrawnFit& drawn : scene.rivals) {
    const auto [entry, is_new] = numbers.emplace(columns_beside(drawn, predictor), sets.size());
    if (is_new) sets.emplace_back();
    sets[entry->second].push_back(drawn);
  }
  std::vector<Chart> charts;
  for (std::vector<DrawnFit>& set : sets) {
    const Scene part(std::move(set), scene.figures);
    if (part.values_of(predictor).empty()) continue;
    std::vector<std::reference_wrapper<Population>> populations;
    for (Population& population : scene.populations)
      if (std::ranges::count(part.rivals, population.index(), &DrawnFit::fit) > 0)
        populations.emplace_back(population);
    charts.push_back(life_stress_chart(part, populations, predictor));
  }
  return charts;
}

Chart component_curve_chart(Scene& scene, const std::string& predictor) {
  Chart chart = scene.blank(Chart::Kind::components);
  const Strata others = strata_of(scene.rivals, predictor);
  if (!others.averaged.empty()) return chart;
  const std::vector<double> grid = lay_along(scene, others, predictor, chart);
  for (Population& population : scene.populations) {
    const std::size_t count = population.problem().distribution.components().size();
    for (std::size_t index = 0; count > 1 && index < others.list.size(); ++index) {
      const StratumRows& stratum = others.list[index];
      const auto sets = rows_by_component(scene.sample, population, stratum);
      for (std::size_t k = 0; k <= count; ++k)
        chart.series.push_back(
            {ChartSeries::Role::rows, index, population.index(),
             merged_rows(scene, sets[k], predictor,
                         1 + rows_in_a_chart * sets[k].size() / scene.sample.size(), chart),
             k < count ? std::optional(k) : std::nullopt});
      for (std::size_t k = 0; k < count; ++k) {
        ChartSeries line{ChartSeries::Role::component, index, population.index(), {}, k};
        for (const double x : grid)
          line.points.push_back(
              {x, place_of_component(population, moved_to(stratum, predictor, x), k)});
        chart.series.push_back(std::move(line));
      }
    }
  }
  return chart;
}

}  // namespace nestim
