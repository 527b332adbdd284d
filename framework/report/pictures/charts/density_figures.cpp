// Histograms under fitted densities: of conditions, of choices and of components.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>
#include <nestim/report/pictures/scale.hpp>

namespace nestim {
namespace {

Series filled_bars(const ChartSeries& bars, Pen pen) {
  Series series{Mark::bars, pen};
  for (std::size_t i = 0; i + 1 < bars.points.size(); ++i) {
    const ChartPoint& left = bars.points[i];
    const double right = bars.points[i + 1].x;
    series.points.insert(series.points.end(),
                         {{left.x, 0}, {left.x, left.y}, {right, left.y}, {right, 0}});
  }
  return series;
}

// The height that holds the bars and the densities, though a density may have a pole.
double height_for(const Chart& chart, std::optional<std::size_t> choice = std::nullopt) {
  double tallest = 0;
  double peak = 0;
  for (const ChartSeries& series : chart.series)
    for (const ChartPoint& point : series.points)
      if (double& most = series.role == ChartSeries::Role::bars ? tallest : peak;
          !choice || series.part == choice)
        most = std::fmax(most, point.y);
  return 1.05 * (tallest > 0 ? std::clamp(peak, tallest, 2 * tallest) : peak);
}

Plot density_frame(const Panels& panels) {
  return {"",
          {panels.context.titles.full(panels.chart.response)},
          {panels.chart.is_discrete ? "probability" : "density", Ruler::Spacing::linear, 0,
           height_for(panels.chart)}};
}

// A mass is a dot at each whole number.
void add_density(const Chart& chart, Series line, Plot& plot) {
  plot.series.push_back(line);
  line.mark = Mark::dots;
  if (chart.is_discrete) plot.series.push_back(std::move(line));
}

std::string remarks_on_bars(const Chart& chart) {
  std::string text = chart.is_censored ? "The bars allow for censoring. " : "";
  if (chart.beyond > 1e-9)
    text += fmt::format("{:.2g}% of the units lie beyond the bars. ", 100 * chart.beyond);
  if (chart.is_truncated) text += "Densities are of what could have been recorded. ";
  return text;
}

// Densities rise both ways from 0.
Ruler mirrored_ruler(const Chart& chart) {
  constexpr double ticks = 7;
  constexpr double least_room = 0.15;  // for a rare choice, against the other
  const double up = height_for(chart, 1);
  const double down = height_for(chart, 0);
  Ruler ruler{"density", Ruler::Spacing::linear, -std::max(down, least_room * up),
              std::max(up, least_room * down)};
  if (!(ruler.lower < ruler.upper)) return ruler;
  const double step = round_step((ruler.upper - ruler.lower) / ticks);
  for (auto i = std::lround(std::ceil(ruler.lower / step));
       static_cast<double>(i) * step <= ruler.upper; ++i) {
    ruler.ticks.push_back(static_cast<double>(i) * step);
    ruler.labels.push_back(tick_label(std::abs(ruler.ticks.back())));
  }
  return ruler;
}

}  // namespace

Figure condition_figure(const Panels& panels) {
  constexpr std::size_t most_histograms_overlaid = 3;
  const Chart& chart = panels.chart;
  return panels.figure(
      chart.strata.size() > most_histograms_overlaid ? panels.by_stratum() : panels.usual(),
      "Histograms, with the fitted densities. " + remarks_on_bars(chart), [&](const Panel& panel) {
        Plot plot = density_frame(panels);
        for (const ChartSeries& bars : panels.series(panel, ChartSeries::Role::bars)) {
          const std::uint32_t colour = panels.pen(panel, bars).colour;
          std::vector<Xy> outline = stepped(points_of(bars));
          outline.insert(outline.begin(), {outline.front().x, 0});
          const std::string label = panels.label(panel, bars);
          plot.series.push_back({Mark::area, {.colour = colour, .opacity = 0.16}, outline, label});
          plot.series.push_back({Mark::line, {colour, 0, 0.4, 0.7}, outline});
        }
        for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::fitted))
          add_density(chart, panels.line(panel, line), plot);
        return plot;
      });
}

Figure choice_figure(const Panels& panels) {
  const Chart& chart = panels.chart;
  const bool is_mirrored = chart.choices.size() == 2;
  const std::vector<std::size_t> fits = panels.fits();
  std::string caption = "The times of each choice, whose area is that choice's probability. ";
  if (is_mirrored)
    caption += fmt::format("Upwards: {}. Downwards: {}. ", panels.name_of_choice(1),
                           panels.name_of_choice(0));
  return panels.figure(
      panels.by_stratum(), caption + remarks_on_bars(chart), [&](const Panel& panel) {
        Plot plot = density_frame(panels);
        if (is_mirrored) plot.y = mirrored_ruler(chart);
        const auto add = [&](const ChartSeries& source, Series series) {
          series.pen.colour = pen_number(chart.choices.size() - 1 - *source.part).colour;
          for (Xy& point : series.points) point.y *= is_mirrored && source.part == 0U ? -1 : 1;
          plot.series.push_back(std::move(series));
        };
        for (const ChartSeries& bars : panels.series(panel, ChartSeries::Role::bars)) {
          add(bars, filled_bars(bars, {.opacity = 0.22}));
          plot.series.back().label = panels.name_of_choice(*bars.part);
        }
        for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::fitted)) {
          const Pen pen{data_pen.colour,
                        static_cast<int>(std::ranges::find(fits, *line.fit) - fits.begin())};
          if (fits.size() > 1)
            plot.series.push_back({Mark::line, pen, {Xy{}}, panels.label(panel, line)});
          add(line, {Mark::line, pen, points_of(line)});
        }
        return plot;
      });
}

Figure component_figure(const Panels& panels) {
  const Chart& chart = panels.chart;
  return panels.figure(
      panels.by_both(ChartSeries::Role::component),
      "The components, which add up to the fit. Each one's area is its share of the units. " +
          remarks_on_bars(chart),
      [&](const Panel& panel) {
        Plot plot = density_frame(panels);
        for (const ChartSeries& bars : panels.series(panel, ChartSeries::Role::bars))
          plot.series.push_back(filled_bars(bars, {0xe6e6e6}));
        for (const ChartSeries& part : panels.series(panel, ChartSeries::Role::component))
          add_density(chart, line_of_component(part), plot);
        for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::fitted))
          plot.series.push_back({Mark::line, {0, 1, 0.8}, points_of(line), "sum"});
        return plot;
      });
}

}  // namespace nestim
