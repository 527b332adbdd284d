// Counts and proportions, observed against expected.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/dots.hpp>
#include <nestim/report/pictures/regression_figures.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string class_label(const Frequencies& table, std::size_t index) {
  const double least = table.edges[index] + 1;
  const double most = table.edges[index + 1];
  if (std::isinf(least)) return fmt::format("{}{:.0f}", table.is_open_below ? "≤" : "", most);
  if (std::isinf(most)) return fmt::format("{}{:.0f}", table.is_open_above ? "≥" : "", least);
  return least == most ? fmt::format("{:.0f}", least) : fmt::format("{:.0f}–{:.0f}", least, most);
}

// As many as there is room for in a plot so wide, and always the last.
void label_classes(const Frequencies& table, double width, Ruler& ruler) {
  // in pixels
  constexpr double margins = 90;
  constexpr double letter = 7.5;
  const std::size_t last = table.observed.size() - 1;
  const auto letters = std::max<std::size_t>(display_width(class_label(table, last - 1)), 3) + 1;
  const auto stride = static_cast<std::size_t>(
      std::ceil(letter * static_cast<double>(letters * (last + 2)) / (width - margins)));
  for (std::size_t i = 0; i <= last; ++i) {
    if (i < last && (i % stride != 0 || i + stride > last)) continue;
    ruler.ticks.push_back(static_cast<double>(i));
    ruler.labels.push_back(class_label(table, i));
  }
}

Plot frequency_plot(const Frequencies& table, double width, const FigureContext& context) {
  constexpr double half_width = 0.4;
  Plot plot{context.titles.levels(table.level),
            {context.titles.full(table.response), Ruler::Spacing::linear, -0.7,
             static_cast<double>(table.observed.size()) - 0.3},
            {"frequency", Ruler::Spacing::linear, 0}};
  Series bars{Mark::bars, {0xdcdcdc}, {}, "observed"};
  for (std::size_t i = 0; i < table.observed.size(); ++i) {
    const auto x = static_cast<double>(i);
    bars.points.insert(bars.points.end(), {{x - half_width, 0},
                                           {x - half_width, table.observed[i]},
                                           {x + half_width, table.observed[i]},
                                           {x + half_width, 0}});
  }
  label_classes(table, width, plot.x);
  plot.series.push_back(std::move(bars));
  for (const auto& [fit, units] : table.expected) {
    const FitKey& key = context.key(fit);
    Series dots{Mark::dots, key.pen, {}, context.keys.size() > 1 ? key.label : "expected"};
    dots.pen.shape = static_cast<int>(fit % context.keys.size());
    for (const double height : units)
      dots.points.push_back({static_cast<double>(dots.points.size()), height});
    Series line = dots;
    line.mark = Mark::line;
    line.pen.weight = 0.6;
    plot.series.insert(plot.series.end(), {line, dots});
  }
  return plot;
}

}  // namespace

Figure frequency_figure(std::span<const Frequencies> tables, const FigureContext& context) {
  Figure figure{
      "How often each count was observed, and how often the fit expects it of the same rows. "};
  if (tables.size() == 1) figure = {figure.caption, {}, 1, 520, 340};
  for (const Frequencies& table : tables) {
    figure.plots.push_back(frequency_plot(table, figure.plot_width, context));
    if (table.rows < table.all_rows)
      figure.caption +=
          fmt::format("Both are of an even spread of {} of {} rows. ", table.rows, table.all_rows);
  }
  return figure;
}

Figure calibration_figure(const Regression& regression, const FigureContext& context) {
  Figure figure{
      fmt::format("Rows with like fitted values are pooled. Under a good fit most of the {} "
                  "intervals (Wilson's) "
                  "cross the dashed line.",
                  context.percent())};
  figure.plot_height = 320;
  for (const RegressionFit& fit : regression.fits) {
    if (fit.calibration.empty()) continue;
    Plot plot{.title = context.keys.size() > 1 ? context.key(fit.fit).label : "",
              .x = {"expected proportion"},
              .y = {"observed proportion"},
              .has_diagonal = true};
    std::vector<Dot> dots = fit.calibration;
    for (Dot& dot : dots) {
      dot.count = 1;
      plot.x.reaches.insert(plot.x.reaches.end(), {dot.x, dot.bar.lower, dot.bar.upper});
    }
    plot.y.reaches = plot.x.reaches;
    add_dots(plot, dots, context.key(fit.fit).pen, "", [](const Dot& dot, std::size_t, double y) {
      return Xy{dot.x, y};
    });
    figure.plots.push_back(std::move(plot));
  }
  return figure;
}

}  // namespace nestim
