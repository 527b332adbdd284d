// Life against stress, and the curves of components.
#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/report/pictures/charts/panels.hpp>
#include <nestim/report/pictures/dots.hpp>
#include <nestim/report/pictures/scale.hpp>

namespace nestim {
namespace {

Plot frame_along(const Panels& panels) {
  const Chart& chart = panels.chart;
  return {"",
          {panels.context.titles.full(chart.covariate),
           chart.is_covariate_logarithmic ? Ruler::Spacing::logarithmic : Ruler::Spacing::linear},
          panels.response_ruler()};
}

void add_chart_rows(const Chart& chart, const ChartSeries& rows, Pen pen, const std::string& label,
                    Plot& plot) {
  std::vector<Dot> dots;
  dots.reserve(rows.points.size());
  for (const ChartPoint& row : rows.points)
    dots.push_back({row.x, chart.is_logarithmic && row.lower <= 0 ? -infinity : row.lower,
                    row.upper, row.count});
  add_dots(plot, dots, pen, label, [](const Dot& dot, std::size_t, double y) {
    return Xy{dot.x, y};
  });
}

std::string name_of_quantile(double probability) {
  return probability == 0.5 ? "median" : tick_label(100 * probability) + "% quantile";
}

// An interval that would dwarf the rest of the plot leaves it, so as not to flatten all panels.
void make_room_for_bars(Plot& plot) {
  const auto spaced = [&](double y) {
    return plot.y.spacing == Ruler::Spacing::logarithmic ? std::log(y) : y;
  };
  ValueRange held;
  for (const Series& series : plot.series)
    for (const Xy& point : series.points)
      if (const double y = spaced(point.y); series.sets_range && std::isfinite(y))
        held = {std::fmin(held.lower, y), std::fmax(held.upper, y)};
  const double margin = (held.upper - held.lower) / 2;
  for (const Series& series : plot.series)
    for (const Xy& end : series.points)
      if (series.mark == Mark::error_bars && spaced(end.y) >= held.lower - margin &&
          spaced(end.y) <= held.upper + margin)
        plot.y.reaches.push_back(end.y);
}

class LifeStress {
 public:
  explicit LifeStress(const Panels& panels)
      : panels_(panels),
        chart_(panels.chart),
        is_apart_(panels.strata_of_rows() > most_overlaid && panels.fits().size() == 1),
        is_alone_(is_apart_ || chart_.strata.size() == 1) {}

  Figure figure() const {
    std::string caption = "Life against stress. ";
    if (is_apart_ && panels_.context.keys.size() > 1)
      caption.insert(0, panels_.context.key(panels_.fits().front()).label + ". ");
    const auto any = [&](const auto& holds) { return std::ranges::any_of(chart_.series, holds); };
    if (any([&](const ChartSeries& each) { return has_band(each); }))
      caption += fmt::format("Shaded: pointwise {} Wald intervals of the {}. ",
                             panels_.context.percent(), name_of_quantile(chart_.probability));
    if (any([](const ChartSeries& each) {
          return std::ranges::any_of(each.points, [](auto& point) { return point.count > 1; });
        }))
      caption += "Larger symbols count more units. ";
    if (is_dodged()) caption += "The levels' symbols are moved a little apart. ";
    return panels_.figure(is_apart_ ? panels_.by_stratum() : panels_.by_fit(), caption,
                          [&](const Panel& panel) { return plot(panel); });
  }

 private:
  static constexpr std::size_t most_overlaid = 4;

  Plot plot(const Panel& panel) const {
    Plot plot = frame_along(panels_);
    const auto lines = panels_.series(panel, ChartSeries::Role::fitted);
    for (const ChartSeries& line : lines)
      if (has_band(line)) plot.series.push_back(panels_.band(panel, line));
    for (const ChartSeries& rows : panels_.series(panel, ChartSeries::Role::rows))
      add_chart_rows(chart_, is_dodged() ? dodged(rows) : rows, panels_.pen(panel, rows),
                     panels_.label(panel, rows, "failure"), plot);
    for (const ChartSeries& line : lines) add_line(panel, line, plot);
    for (const ChartSeries& setting : panels_.series(panel, ChartSeries::Role::setting)) {
      const ChartPoint& point = setting.points.front();
      const std::uint32_t colour = panels_.pen(panel, setting).colour;
      plot.series.push_back({Mark::error_bars,
                             {colour, 0, 0.7},
                             {{point.x, point.lower}, {point.x, point.upper}},
                             "",
                             false});
      plot.series.push_back({Mark::dots, {colour, 0, 1.8, 1, 2}, points_of(setting), "prediction"});
    }
    make_room_for_bars(plot);
    return plot;
  }

  // The more strata share a plot, the fewer quantiles each has.
  void add_line(const Panel& panel, const ChartSeries& line, Plot& plot) const {
    const bool is_median = line.probability == 0.5;
    const bool has_median = panels_.strata_of_rows() <= most_overlaid && !is_setting(line);
    if (!is_alone_ && line.probability != chart_.probability && !(is_median && has_median)) return;
    Series drawn = panels_.line(panel, line);
    if (!is_median && (is_alone_ || panels_.strata_of_rows() <= most_overlaid))
      drawn.pen.dashes = line.probability < 0.5 ? 1 : 2;
    const std::string name = name_of_quantile(line.probability);
    if (is_alone_) {
      drawn.label = name;
    } else {
      plot.series.push_back({Mark::line, {guide_pen.colour, drawn.pen.dashes}, {Xy{}}, name});
      if (!is_median && has_median) drawn.label.clear();
    }
    plot.series.push_back(std::move(drawn));
  }

  bool is_setting(const ChartSeries& line) const { return chart_.strata[line.stratum].is_setting; }

  bool has_band(const ChartSeries& line) const {
    if (line.role != ChartSeries::Role::fitted || line.probability != chart_.probability ||
        std::isnan(line.points.front().lower))
      return false;
    const std::size_t settings = chart_.strata.size() - panels_.strata_of_rows();
    return is_alone_ ||
           (settings == 0 ? chart_.strata.size() <= 2 : settings <= 2 && is_setting(line));
  }

  std::set<double> stresses() const {
    std::set<double> values;
    for (const ChartSeries& rows : panels_.series({}, ChartSeries::Role::rows))
      for (const ChartPoint& row : rows.points) values.insert(row.x);
    return values;
  }
  // The levels of a design would hide each other.
  bool is_dodged() const {
    constexpr std::size_t most_stresses = 10;
    return !is_alone_ && panels_.strata_of_rows() > 1 && stresses().size() <= most_stresses;
  }
  ChartSeries dodged(ChartSeries rows) const {
    constexpr double step = 0.03;  // of the stresses' range
    const std::set<double> values = stresses();
    const double shift = step * (static_cast<double>(rows.stratum) -
                                 static_cast<double>(panels_.strata_of_rows() - 1) / 2);
    for (ChartPoint& row : rows.points)
      row.x = chart_.is_covariate_logarithmic
                  ? row.x * std::pow(*values.rbegin() / *values.begin(), shift)
                  : row.x + shift * (*values.rbegin() - *values.begin());
    return rows;
  }

  const Panels& panels_;
  const Chart& chart_;
  bool is_apart_, is_alone_;  // each stratum has a plot; a plot has one stratum
};

}  // namespace

Figure life_stress_figure(const Panels& panels) { return LifeStress(panels).figure(); }

Figure component_curve_figure(const Panels& panels) {
  return panels.figure(
      panels.by_both(ChartSeries::Role::component),
      "Each component's location or scale. A row has the colour of its likeliest component. ",
      [&](const Panel& panel) {
        Plot plot = frame_along(panels);
        for (const ChartSeries& rows : panels.series(panel, ChartSeries::Role::rows))
          add_chart_rows(panels.chart, rows, rows.part ? pen_of_level(*rows.part) : data_pen,
                         rows.part ? line_of_component(rows).label : "", plot);
        for (const ChartSeries& line : panels.series(panel, ChartSeries::Role::component))
          plot.series.push_back(line_of_component(line));
        return plot;
      });
}

}  // namespace nestim
