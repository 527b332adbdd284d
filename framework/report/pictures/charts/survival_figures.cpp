// Survival and hazard.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>

namespace nestim {
namespace {

// Beyond it, bands and steps would hide each other.
constexpr std::size_t most_strata_with_bands = 3;

void add_life_table(const Panels& panels, const Panel& panel, const ChartSeries& table,
                    Plot& plot) {
  Pen pen = panels.pen(panel, table);
  const std::string label =
      panels.label(panel, table, panels.chart.is_inspected ? "Turnbull" : "Kaplan-Meier");
  if (panels.chart.is_inspected) {
    // Between inspections the data say nothing.
    Series dots{Mark::dots, pen_for_dots(pen, table.points.size()), {}, label};
    Series bars{Mark::error_bars, {pen.colour, 0, 0.55, 0.7}};
    for (const ChartPoint& point : table.points) {
      if (point.count == 0) continue;
      dots.points.push_back({point.x, point.y});
      if (!std::isnan(point.lower))
        bars.points.insert(bars.points.end(), {{point.x, point.lower}, {point.x, point.upper}});
    }
    plot.series.insert(plot.series.end(), {bars, dots});
    return;
  }
  plot.series.push_back(band_between(stepped(points_of(table, &ChartPoint::lower)),
                                     stepped(points_of(table, &ChartPoint::upper)),
                                     {.colour = pen.colour, .opacity = 0.13}, label));
  pen.weight = 0.65;
  plot.series.push_back({Mark::line, pen, stepped(points_of(table)), label});
}

// A hazard may have a pole at its start, or differ between strata by powers of ten.
Ruler hazard_ruler(const Panels& panels) {
  constexpr double ratio_for_logarithm = 30;
  constexpr std::size_t part_near_pole = 20;
  const Chart& chart = panels.chart;
  std::vector<double> peaks;  // of the fitted lines
  double most = 0;
  for (const ChartSeries& series : chart.series) {
    const bool is_fitted = series.role == ChartSeries::Role::fitted;
    double peak = 0;
    for (std::size_t i = is_fitted ? series.points.size() / part_near_pole : 0;
         i < series.points.size(); ++i)
      peak = std::fmax(peak, series.points[i].y);
    most = std::max(most, peak);
    if (is_fitted && peak > 0) peaks.push_back(peak);
  }
  const std::string unit = panels.context.titles.unit(chart.response);
  Ruler ruler{unit.empty() ? "hazard" : fmt::format("hazard (1/{})", unit)};
  if (!peaks.empty() && std::ranges::max(peaks) > ratio_for_logarithm * std::ranges::min(peaks)) {
    ruler.spacing = Ruler::Spacing::logarithmic;
    ruler.lower = std::ranges::min(peaks) / ratio_for_logarithm;
    ruler.upper = 2 * most;
  } else {
    ruler.lower = 0;
    ruler.upper = 1.25 * most;
  }
  return ruler;
}

}  // namespace

Figure survival_figure(const Panels& panels) {
  const Chart& chart = panels.chart;
  std::string caption = fmt::format(
      chart.is_inspected
          ? fmt::runtime("The fitted survival, and the data's own at each inspection. Bars are "
                         "pointwise {} intervals, where the inspections do not overlap. ")
          : fmt::runtime("The fitted survival, and Kaplan and Meier's steps with their pointwise "
                         "{} band (Greenwood, log-log). "),
      panels.context.percent());
  if (chart.is_truncated) caption += "Both are of the units that could have been recorded. ";
  return panels.figure(
      chart.strata.size() > most_strata_with_bands ? panels.by_stratum() : panels.usual(), caption,
      [&](const Panel& panel) {
        Plot plot{"", panels.response_ruler(), {"survival", Ruler::Spacing::share, 0, 1.02}};
        for (const ChartSeries& table : panels.series(panel, ChartSeries::Role::observed))
          add_life_table(panels, panel, table, plot);
        for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::fitted))
          plot.series.push_back(panels.line(panel, line));
        for (const ChartSeries& marks : panels.series(panel, ChartSeries::Role::censored))
          if (!chart.is_inspected)
            plot.series.push_back({Mark::crosses,
                                   {panels.pen(panel, marks).colour, 0, 1.1},
                                   points_of(marks),
                                   "censored"});
        return plot;
      });
}

Figure hazard_figure(const Panels& panels) {
  const std::size_t strata = panels.chart.strata.size();
  const bool has_data = strata <= most_strata_with_bands;
  const bool has_bands = has_data && (strata > 1 || panels.fits().size() == 1);
  std::string caption = "The fitted hazard: the rate of failure among those that have lasted. ";
  if (has_bands)
    caption += fmt::format("Shaded: pointwise {} Wald intervals. ", panels.context.percent());
  if (has_data && std::ranges::any_of(panels.series({}, ChartSeries::Role::observed),
                                      [](const ChartSeries& data) { return !data.points.empty(); }))
    caption += "Thin steps are the data's own mean hazard, each over about ten failures or more. ";
  return panels.figure(panels.usual(), caption, [&](const Panel& panel) {
    Plot plot{"", panels.response_ruler(), hazard_ruler(panels)};
    const auto lines = panels.series(panel, ChartSeries::Role::fitted);
    for (const ChartSeries& line : lines)
      if (has_bands) plot.series.push_back(panels.band(panel, line));
    for (const ChartSeries& data : panels.series(panel, ChartSeries::Role::observed)) {
      if (!has_data) break;
      plot.series.push_back(panels.line(panel, data));
      plot.series.back().pen.weight = 0.55;
    }
    for (const ChartSeries& line : lines) plot.series.push_back(panels.line(panel, line));
    const auto parts = panels.series(panel, ChartSeries::Role::component);
    if (parts.empty() || lines.size() > 1) return plot;
    for (Series& whole : plot.series) whole.pen.colour = data_pen.colour;
    for (const ChartSeries& part : parts) {
      plot.series.push_back(line_of_component(part));
      plot.series.back().pen.dashes = 1;
    }
    return plot;
  });
}

}  // namespace nestim
