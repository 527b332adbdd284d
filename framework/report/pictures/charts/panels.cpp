#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

void share_reach(std::vector<Plot>& plots, Ruler Plot::*ruler, double Xy::*coordinate) {
  double least = infinity;
  double most = -infinity;
  for (const Plot& plot : plots) {
    std::vector<double> values = (plot.*ruler).reaches;
    for (const Series& series : plot.series)
      for (const Xy& point : series.points)
        if (series.sets_range) values.push_back(point.*coordinate);
    for (const double value : values)
      if (std::isfinite(value) &&
          (value > 0 || (plot.*ruler).spacing != Ruler::Spacing::logarithmic)) {
        least = std::min(least, value);
        most = std::max(most, value);
      }
  }
  for (Plot& plot : plots) (plot.*ruler).reaches = {least, most};
}

// "85 °C, 10 V", where units tell several columns apart.
std::string briefly(const LevelLabels& levels, const Titles& titles) {
  std::string text;
  std::set<std::string> units{""};
  for (const auto& [column, label] : levels) {
    if (levels.size() == 1 || !units.insert(titles.unit(column)).second)
      return titles.levels(levels);
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", label, titles.unit(column));
  }
  return text;
}

Figure figure_of_kind(const Panels& panels) {
  switch (panels.chart.kind) {
    case Chart::Kind::paper:
      return paper_figure(panels);
    case Chart::Kind::survival:
      return survival_figure(panels);
    case Chart::Kind::hazard:
      return hazard_figure(panels);
    case Chart::Kind::life_stress:
      return life_stress_figure(panels);
    case Chart::Kind::conditions:
      return condition_figure(panels);
    case Chart::Kind::quantiles:
      return quantile_figure(panels);
    case Chart::Kind::choices:
      return choice_figure(panels);
    case Chart::Kind::return_levels:
      return return_level_figure(panels);
    case Chart::Kind::components:
      break;
  }
  return panels.chart.covariate.empty() ? component_figure(panels) : component_curve_figure(panels);
}

}  // namespace

std::vector<std::size_t> Panels::fits() const {
  std::vector<std::size_t> found;
  for (const ChartSeries& each : chart.series)
    if (each.fit) add_once(found, *each.fit);
  std::ranges::sort(found);
  return found;
}

std::size_t Panels::strata_of_rows() const {
  return static_cast<std::size_t>(std::ranges::count(chart.strata, false, &Stratum::is_setting));
}

bool Panels::reaches_setting(std::size_t fit) const {
  return std::ranges::any_of(chart.series, [&](const ChartSeries& each) {
    return each.fit == fit && chart.strata[each.stratum].is_setting;
  });
}

std::vector<Panel> Panels::by_fit() const {
  std::vector<Panel> panels;
  for (const std::size_t fit : fits())
    panels.push_back({fit, std::nullopt, context.keys.size() > 1 ? context.key(fit).label : ""});
  if (panels.empty()) panels.emplace_back();
  return panels;
}

std::vector<Panel> Panels::by_stratum() const {
  std::vector<Panel> panels;
  panels.reserve(chart.strata.size());
  for (std::size_t i = 0; i < chart.strata.size(); ++i)
    panels.push_back({std::nullopt, i, context.titles.levels(chart.strata[i].levels)});
  return panels;
}

std::vector<Panel> Panels::by_both(Role role) const {
  std::vector<Panel> panels;
  for (const Panel& of_fit : by_fit()) {
    for (Panel panel : by_stratum()) {
      panel.fit = of_fit.fit;
      panel.title.insert(0,
                         of_fit.title + (of_fit.title.empty() || panel.title.empty() ? "" : ": "));
      if (!series(panel, role).empty()) panels.push_back(std::move(panel));
    }
  }
  return panels;
}

std::vector<std::reference_wrapper<const ChartSeries>> Panels::series(const Panel& panel,
                                                                      Role role) const {
  std::vector<std::reference_wrapper<const ChartSeries>> found;
  for (const ChartSeries& each : chart.series)
    if (each.role == role && (!panel.fit || !each.fit || each.fit == panel.fit) &&
        panel.stratum.value_or(each.stratum) == each.stratum)
      found.emplace_back(each);
  return found;
}

Pen Panels::pen(const Panel& panel, const ChartSeries& series) const {
  const bool is_fitted = series.role == Role::fitted || series.role == Role::setting;
  if (panel.stratum || chart.strata.size() == 1)
    return is_fitted ? context.key(*series.fit).pen : data_pen;
  // A lone setting stands out in black, unless the rows have used that.
  constexpr std::size_t black = 6;
  const bool stands_out = chart.strata[series.stratum].is_setting &&
                          series.stratum == strata_of_rows() && chart.strata.size() <= black;
  return pen_of_level(stands_out ? black : series.stratum);
}

std::string Panels::label(const Panel& panel, const ChartSeries& series,
                          const std::string& of_data) const {
  const Stratum& stratum = chart.strata[series.stratum];
  if (!panel.stratum && chart.strata.size() > 1) {
    if (stratum.levels.empty()) return "all units";
    return (stratum.is_setting ? "at " : "") + briefly(stratum.levels, context.titles);
  }
  if (series.role != Role::fitted) return of_data;
  return context.keys.size() > 1 ? context.key(*series.fit).label : "fitted";
}

std::string Panels::name_of_choice(std::size_t choice) const {
  return context.titles.level(chart.choice_column.empty() ? "choice" : chart.choice_column,
                              chart.choices[choice]);
}

Series Panels::line(const Panel& panel, const ChartSeries& series) const {
  return {Mark::line, pen(panel, series), points_of(series), label(panel, series)};
}

Series Panels::band(const Panel& panel, const ChartSeries& series, const std::string& label) const {
  return band_between(points_of(series, &ChartPoint::lower), points_of(series, &ChartPoint::upper),
                      {.colour = pen(panel, series).colour, .opacity = 0.15}, label);
}

Ruler Panels::response_ruler() const {
  return {context.titles.full(chart.response),
          chart.is_logarithmic ? Ruler::Spacing::logarithmic : Ruler::Spacing::linear};
}

Figure Panels::figure(const std::vector<Panel>& panels, std::string caption,
                      const std::function<Plot(const Panel&)>& plot_of) const {
  Figure figure{std::move(caption)};
  for (const Panel& panel : panels) {
    figure.plots.push_back(plot_of(panel));
    figure.plots.back().title = panel.title;
  }
  share_reach(figure.plots, &Plot::x, &Xy::x);
  share_reach(figure.plots, &Plot::y, &Xy::y);
  if (panels.size() <= 2 || panels.size() == 4) {
    figure.columns = 2;
    figure.plot_width = panels.size() == 1 ? 560 : 480;
    figure.plot_height = panels.size() == 4 ? 310 : 370;
  }
  if (!chart.averaged.empty())
    figure.caption += fmt::format("The fit is averaged over the rows' values of {}. ",
                                  list_in_words(chart.averaged));
  if (chart.lacks_observed)
    figure.caption +=
        "The data are not drawn where their intervals overlap, under delayed entry or with a "
        "choice, nor where rows have upper limits of their own. ";
  std::vector<std::string> lacking;
  for (const std::size_t fit : fits())
    if (chart.strata.size() > strata_of_rows() && !reaches_setting(fit))
      lacking.push_back(context.key(fit).label);
  if (!lacking.empty())
    figure.caption +=
        fmt::format("There is no line at the conditions of `at` for {}. ", list_in_words(lacking));
  if (chart.is_thinned) figure.caption += "The points are thinned. ";
  if (fits().empty()) figure.caption += "There are no estimates to draw. ";
  return figure;
}

std::vector<Xy> points_of(const ChartSeries& series, double ChartPoint::*y) {
  std::vector<Xy> points;
  points.reserve(series.points.size());
  for (const ChartPoint& point : series.points) points.push_back({point.x, point.*y});
  return points;
}

Series line_of_component(const ChartSeries& series) {
  return {Mark::line, pen_number(*series.part), points_of(series),
          fmt::format("component {}", *series.part + 1), false};
}

Figure chart_figure(const Chart& chart, const FigureContext& context) {
  Figure figure = figure_of_kind({chart, context});
  figure.kind = name_of(chart.kind);
  return figure;
}

}  // namespace nestim
