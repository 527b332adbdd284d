// The five quantiles by which response times are judged: Ratcliff and McKoon (2008), "The diffusion
// decision model".
#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

constexpr std::array usual_probabilities{0.1, 0.3, 0.5, 0.7, 0.9};

// Between plotting positions, as in Hyndman and Fan's fifth definition.
double quantile_between(std::span<const Xy> positions, double probability) {
  const auto above = std::ranges::lower_bound(positions, probability, {}, &Xy::y);
  if (above == positions.end()) return positions.back().x;
  if (above == positions.begin()) return above->x;
  return std::lerp(above[-1].x, above->x, (probability - above[-1].y) / (above->y - above[-1].y));
}

// Of the responses up to the last time under observation.
ChartSeries observed_quantiles(const LifeTable& table) {
  std::vector<Xy> positions;
  double share = 0;
  for (const auto& [lower, upper, amount] : table.masses()) {
    if (std::isinf(upper)) continue;
    if (lower < upper && std::isfinite(lower)) positions.push_back({lower, share});
    positions.push_back({upper, share + (lower == upper ? amount / 2 : amount)});
    share += amount;
  }
  ChartSeries series{ChartSeries::Role::observed};
  if (positions.size() < usual_probabilities.size()) return series;
  for (const double probability : usual_probabilities)
    series.points.push_back(
        {quantile_between(positions, probability * share), probability * share});
  return series;
}

std::vector<ChartPoint> fitted_quantiles(Population& population, const StratumRows& stratum,
                                         double horizon, Population::Choice choice) {
  const double top = population.survival(stratum, stratum.window.lower, choice);
  const double within = top - population.survival(stratum, horizon, choice);
  const double share = within / population.recorded(stratum);
  std::vector<ChartPoint> points;
  points.reserve(usual_probabilities.size());
  for (const double probability : usual_probabilities)
    points.push_back({population.where_survival_is(stratum, top - probability * within, choice),
                      probability * share});
  return points;
}

}  // namespace

Chart quantile_chart(Scene& scene) {
  Chart chart = scene.blank(Chart::Kind::quantiles);
  for (std::size_t index = 0; index < scene.strata.list.size() && !scene.populations.empty();
       ++index) {
    const StratumRows& stratum = scene.strata.list[index];
    for (const Population::Choice& choice : scene.choices()) {
      const std::optional<LifeTable> table = scene.table_of(stratum, chart, choice);
      if (!table) continue;
      ChartSeries observed = observed_quantiles(*table);
      if (observed.points.empty()) continue;
      observed.stratum = index;
      observed.part = choice;
      chart.series.push_back(std::move(observed));
      const double horizon = table->survival() > 0 ? table->last : stratum.window.upper;
      for (Population& population : scene.populations)
        chart.series.push_back({ChartSeries::Role::fitted, index, population.index(),
                                fitted_quantiles(population, stratum, horizon, choice), choice});
    }
  }
  return chart;
}

}  // namespace nestim
