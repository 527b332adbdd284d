#include <algorithm>
#include <cmath>

#include <nestim/study/diagnostics/charts/pool.hpp>

namespace nestim {

void QuantilePool::add(const Chart& group, std::size_t first_fit, const LevelLabels& levels) {
  if (group.series.empty()) return;
  if (!chart_) chart_ = {.kind = group.kind, .response = group.response, .groups = 0};
  Chart& chart = *chart_;
  ++chart.groups;
  chart.is_censored = chart.is_censored || group.is_censored;
  chart.choice_column = group.choice_column;
  chart.choices.resize(group.choices.size());
  const ChartSeries* observed = &group.series.front();  // which comes before its fits
  for (const ChartSeries& series : group.series) {
    if (!series.fit) observed = &series;
    const auto is_missing = [](const ChartPoint& point) { return std::isnan(point.x); };
    if (!series.fit || std::ranges::any_of(series.points, is_missing)) continue;
    // Only a group in which a choice was made knows its label.
    if (series.part) chart.choices[*series.part] = group.choices[*series.part];
    Stratum stratum{levels};
    const LevelLabels& own = group.strata[series.stratum].levels;
    stratum.levels.insert(stratum.levels.end(), own.begin(), own.end());
    const auto known = std::ranges::find(chart.strata, stratum.levels, &Stratum::levels);
    const auto index = static_cast<std::size_t>(known - chart.strata.begin());
    if (known == chart.strata.end()) chart.strata.push_back(std::move(stratum));
    members_[{*series.fit - first_fit, index, series.part}].push_back(
        {series.points, observed->points});
  }
}

Chart QuantilePool::finish() {
  Chart chart = chart_.value_or(Chart{Chart::Kind::quantiles});
  for (const auto& [key, members] : members_) {
    const auto& [fit, stratum, choice] = key;
    const auto count = static_cast<double>(members.size());
    const std::vector zeros(members[0].fitted.size(), ChartPoint{.x = 0, .y = 0, .count = count});
    ChartSeries pairs{ChartSeries::Role::pairs, stratum, fit, {}, choice};
    ChartSeries observed{ChartSeries::Role::observed, stratum, fit, zeros, choice};
    ChartSeries fitted{ChartSeries::Role::fitted, stratum, fit, zeros, choice};
    const auto add_to = [&](ChartPoint& mean, const ChartPoint& point) {
      mean.x += point.x / count;
      mean.y += point.y / count;
    };
    for (const Member& member : members) {
      for (std::size_t i = 0; i < zeros.size(); ++i) {
        pairs.points.push_back({member.fitted[i].x, member.observed[i].x});
        add_to(fitted.points[i], member.fitted[i]);
        add_to(observed.points[i], member.observed[i]);
      }
    }
    chart.series.insert(chart.series.end(), {observed, fitted, pairs});
  }
  return chart;
}

}  // namespace nestim
