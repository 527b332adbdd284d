// Probability paper and return levels.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>
#include <nestim/report/pictures/scale.hpp>

namespace nestim {
namespace {

// NaN beyond the scale.
double height_on(const ChartSeries& scale, double probability) {
  const auto log_odds = [](double p) { return std::log(p / (1 - p)); };
  const std::vector<ChartPoint>& points = scale.points;
  if (points.size() < 2 || !(probability >= points.front().x && probability <= points.back().x))
    return not_a_number;
  const auto above =
      std::ranges::lower_bound(points.begin() + 1, points.end(), probability, {}, &ChartPoint::x);
  const double from = log_odds(above[-1].x);
  return std::lerp(above[-1].y, above->y,
                   (log_odds(probability) - from) / (log_odds(above->x) - from));
}

Ruler percent_ruler(const ChartSeries& scale) {
  // Each is taken if it has room beside those before it.
  constexpr auto percents = std::to_array<double>(
      {50, 10, 1,  90,  99,  0.1, 99.9, 0.01, 99.99, 1e-3, 99.999, 1e-4, 5,
       20, 2,  70, 0.5, 0.2, 30,  95,   80,   40,    60,   3,      0.05, 0.02});
  constexpr double least_gap = 0.085;  // of the ruler
  Ruler ruler{"cumulative probability"};
  if (scale.points.size() < 2) return ruler;
  ruler.lower = scale.points.front().y;
  ruler.upper = scale.points.back().y;
  std::vector<Xy> ticks;
  for (const double percent : percents) {
    const double height = height_on(scale, percent / 100);
    if (!std::isnan(height) && std::ranges::none_of(ticks, [&](const Xy& tick) {
          return std::abs(tick.y - height) < least_gap * (ruler.upper - ruler.lower);
        }))
      ticks.push_back({percent, height});
  }
  std::ranges::sort(ticks, {}, &Xy::x);
  for (const auto& [percent, height] : ticks) {
    ruler.ticks.push_back(height);
    ruler.labels.push_back(tick_label(percent) + "%");
  }
  return ruler;
}

// More bands than a few would hide each other.
bool has_band(const Panels& panels, const ChartSeries& line) {
  const Chart& chart = panels.chart;
  if (line.fit && panels.reaches_setting(*line.fit)) return chart.strata[line.stratum].is_setting;
  return panels.strata_of_rows() <= 3;
}

Plot quantile_lines(const Panels& panels, const Panel& panel) {
  Plot plot;
  const auto lines = panels.series(panel, ChartSeries::Role::fitted);
  for (const ChartSeries& line : lines)
    if (has_band(panels, line)) plot.series.push_back(panels.band(panel, line));
  for (const ChartSeries& data : panels.series(panel, ChartSeries::Role::observed))
    plot.series.push_back({Mark::dots, pen_for_dots(panels.pen(panel, data), data.points.size()),
                           points_of(data), panels.label(panel, data)});
  for (const ChartSeries& line : lines) plot.series.push_back(panels.line(panel, line));
  return plot;
}

std::string remarks_on_positions(const Panels& panels) {
  const Chart& chart = panels.chart;
  std::string text;
  if (chart.is_censored && !chart.lacks_observed)
    text += fmt::format("The points allow for censoring ({}). ",
                        chart.is_inspected ? "Turnbull" : "Kaplan-Meier");
  if (chart.is_truncated) text += "What truncation hides is taken from the fit. ";
  if (std::ranges::any_of(chart.series, [&](const ChartSeries& line) {
        return has_band(panels, line) && !line.points.empty() &&
               !std::isnan(line.points.back().lower);
      }))
    text += fmt::format("Shaded: pointwise {} Wald intervals. ", panels.context.percent());
  return text;
}

}  // namespace

Figure paper_figure(const Panels& panels) {
  return panels.figure(
      panels.by_fit(),
      "Probability paper, on the fitted family's own scale. Under a good fit the points follow "
      "their line. " +
          remarks_on_positions(panels),
      [&](const Panel& panel) {
        const auto scales = panels.series(panel, ChartSeries::Role::scale);
        const ChartSeries& scale = scales.front();
        Plot plot = quantile_lines(panels, panel);
        for (Series& series : plot.series) {
          for (Xy& point : series.points) point = {point.y, height_on(scale, point.x)};
        }
        plot.x = panels.response_ruler();
        plot.y = percent_ruler(scale);
        return plot;
      });
}

Figure return_level_figure(const Panels& panels) {
  return panels.figure(
      panels.by_fit(),
      "Return levels: the value that is exceeded once in a period, on average. A period is counted "
      "in rows, which for annual maxima are years. " +
          remarks_on_positions(panels),
      [&](const Panel& panel) {
        Plot plot = quantile_lines(panels, panel);
        for (Series& series : plot.series) series.sets_range = true;
        plot.x = {"return period", Ruler::Spacing::logarithmic, 1};
        plot.y = panels.context.titles.ruler(panels.chart.response);
        return plot;
      });
}

}  // namespace nestim
