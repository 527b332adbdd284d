// The caterpillar plot: the levels of a random column, in order of their effects.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/inference/cutoff.hpp>
#include <nestim/report/pictures/fit_figures.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_levels_named = 40, most_levels_in_caterpillar = 150;

// A level's own value with its interval or, where some level has none, its deviation.
class CaterpillarValues {
 public:
  CaterpillarValues(const ColumnEffects& column, std::size_t parameter)
      : column_(column), parameter_(parameter) {
    for (std::size_t level = 0; level < column.levels.size(); ++level)
      is_deviation_ = is_deviation_ || std::isnan(effect(level).estimate);
  }

  bool is_deviation() const { return is_deviation_; }
  double at(std::size_t level) const {
    return is_deviation_ ? effect(level).deviation : effect(level).estimate;
  }
  ValueRange around(std::size_t level, double critical) const {
    const Effect& own = effect(level);
    if (!is_deviation_) return {own.lower, own.upper};
    const double margin = critical * own.deviation_std_error;
    return {own.deviation - margin, own.deviation + margin};
  }

 private:
  const Effect& effect(std::size_t level) const {
    return column_.effects[level * column_.parameters.size() + parameter_];
  }

  const ColumnEffects& column_;
  std::size_t parameter_;
  bool is_deviation_ = false;
};

Plot caterpillar(const ColumnEffects& column, std::size_t parameter, const Fit& fit, Pen pen,
                 const FigureContext& context) {
  const CaterpillarValues values(column, parameter);
  const std::string& name = column.parameters[parameter];
  const double critical = Cutoff(context.fits.level).critical();
  std::vector<std::size_t> order(column.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t level) { return values.at(level); });
  const std::size_t shown = std::min(order.size(), most_levels_in_caterpillar);
  const bool is_named = shown <= most_levels_named;
  const double top = static_cast<double>(order.size()) + 0.5;

  Plot plot{.x = values.is_deviation() ? Ruler{"deviation of " + context.titles.bare(name)}
                                       : context.titles.ruler(name),
            .y = {context.titles.bare(column.column) + (is_named ? "" : ", by rank"),
                  Ruler::Spacing::linear, 0.5, top}};
  pen.weight = is_named ? 1 : 0.55;
  Series intervals{Mark::line, {pen.colour, 0, is_named ? 0.9 : 0.6, 0.6}};
  Series dots{Mark::dots, pen};
  for (std::size_t i = 0; i < shown; ++i) {
    const std::size_t rank = i * (order.size() - 1) / std::max<std::size_t>(shown - 1, 1);
    const auto y = static_cast<double>(rank + 1);
    const auto [lower, upper] = values.around(order[rank], critical);
    dots.points.push_back({values.at(order[rank]), y});
    intervals.points.insert(intervals.points.end(), {{lower, y}, {upper, y}, {}});
    if (!is_named) continue;
    plot.y.ticks.push_back(y);
    plot.y.labels.push_back(column.levels[order[rank]]);
  }
  const auto term = std::ranges::find(fit.parameters, name, &Estimate::name);
  if (values.is_deviation() || term != fit.parameters.end()) {
    const double centre = values.is_deviation() ? 0 : term->estimate;
    plot.series.push_back({Mark::line, guide_pen, {{centre, 0.5}, {centre, top}}, "median group"});
  }
  plot.series.insert(plot.series.end(), {intervals, dots});
  return plot;
}

}  // namespace

Figure effects_figure(const ColumnEffects& column, std::size_t fit, const FigureContext& context) {
  constexpr double margins = 90;
  constexpr double line_height = 15;
  const FitKey& key = context.key(fit);
  const std::size_t levels = column.levels.size();
  Figure figure{fmt::format(
      "{}The effects of each {}, with {} intervals. They are shrunk towards the median group, and "
      "more so where a level has few rows. ",
      context.keys.size() > 1 ? key.label + ". " : "", context.titles.bare(column.column),
      context.percent())};
  if (levels <= most_levels_named)
    figure.plot_height =
        std::max(figure.plot_height, margins + line_height * static_cast<double>(levels));
  if (levels > most_levels_in_caterpillar)
    figure.caption += fmt::format("Thinned to {} of {} levels, at even ranks.",
                                  most_levels_in_caterpillar, levels);
  for (std::size_t k = 0; k < column.parameters.size(); ++k)
    figure.plots.push_back(caterpillar(column, k, context.fits.fits[fit], key.pen, context));
  return figure;
}

}  // namespace nestim
