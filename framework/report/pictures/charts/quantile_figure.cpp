// Quantiles, observed and fitted: of one group, or of all.

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>

namespace nestim {
namespace {

// The last choice has dots, and the others rings.
bool is_other_choice(const Chart& chart, const ChartSeries& series) {
  return series.part && *series.part + 1 < chart.choices.size();
}

Series dots_of_quantiles(const Panels& panels, const Panel& panel, const ChartSeries& series) {
  return {is_other_choice(panels.chart, series) ? Mark::rings : Mark::dots,
          panels.pen(panel, series), points_of(series), panels.label(panel, series)};
}

void add_keys_of_choices(const Panels& panels, Plot& plot) {
  const std::vector<std::string>& choices = panels.chart.choices;
  for (std::size_t i = choices.size(); i-- > 0;)
    if (!choices[i].empty())
      plot.series.push_back({i + 1 < choices.size() ? Mark::rings : Mark::dots,
                             data_pen,
                             {Xy{}},
                             panels.name_of_choice(i)});
}

Plot cumulative_plot(const Panels& panels, const Panel& panel) {
  Plot plot{"",
            panels.context.titles.ruler(panels.chart.response),
            {"cumulative probability", Ruler::Spacing::share, 0, 1}};
  for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::fitted)) {
    Series drawn = panels.line(panel, line);

    drawn.pen.weight = 0.7;
    plot.series.push_back(drawn);
    plot.series.push_back({Mark::crosses, {drawn.pen.colour, 0, 1.1}, drawn.points});
  }
  for (const ChartSeries& data : panels.series(panel, ChartSeries::Role::observed)) {
    Series& dots = plot.series.emplace_back(dots_of_quantiles(panels, panel, data));
    if (dots.mark == Mark::rings) dots.label.clear();
    dots.pen.weight = 1.2;
  }
  add_keys_of_choices(panels, plot);
  return plot;
}

Plot pairs_plot(const Panels& panels, const Panel& panel) {
  const Titles& titles = panels.context.titles;
  Plot plot{.x = titles.ruler(panels.chart.response), .has_diagonal = true};
  plot.y = plot.x;
  plot.x.title = titles.in_unit_of(panels.chart.response, "fitted quantile");
  plot.y.title = titles.in_unit_of(panels.chart.response, "observed quantile");
  for (const ChartSeries& pairs : panels.series(panel, ChartSeries::Role::pairs)) {
    Series& dots = plot.series.emplace_back(dots_of_quantiles(panels, panel, pairs));
    dots.pen = pen_for_dots(dots.pen, dots.points.size());
    if (dots.mark == Mark::rings) dots.label.clear();
    for (const Xy& point : dots.points) {
      plot.x.reaches.push_back(point.y);
      plot.y.reaches.push_back(point.x);
    }
  }
  add_keys_of_choices(panels, plot);
  return plot;
}

}  // namespace

Figure quantile_figure(const Panels& panels) {
  const Chart& chart = panels.chart;
  const auto cumulative = [&](const Panel& panel) { return cumulative_plot(panels, panel); };
  std::string caption = "The 10%, 30%, 50%, 70% and 90% quantiles";
  if (!chart.choices.empty()) caption += " of each choice, at that share of its probability";
  caption += ". Dots are observed, and joined crosses are fitted. ";
  if (chart.is_censored) caption += "They are of the values up to the last time observed. ";
  if (chart.all_groups == 1) return panels.figure(panels.usual(), caption, cumulative);

  caption += fmt::format("Left: their means over {} groups. Right: those of each group. ",
                         chart.groups == chart.all_groups
                             ? fmt::format("the {}", chart.groups)
                             : fmt::format("{} of the {}", chart.groups, chart.all_groups));
  const Figure means = panels.figure(panels.by_fit(), caption, cumulative);
  const Figure pairs = panels.figure(panels.by_fit(), "",
                                     [&](const Panel& panel) { return pairs_plot(panels, panel); });
  Figure figure{means.caption, {}, 2, 480, means.plots.size() == 1 ? 370.0 : 300.0};
  for (std::size_t i = 0; i < means.plots.size(); ++i)
    figure.plots.insert(figure.plots.end(), {means.plots[i], pairs.plots[i]});
  return figure;
}

}  // namespace nestim
