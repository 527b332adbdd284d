#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/pictures/dots.hpp>
#include <nestim/report/pictures/regression_figures.hpp>

namespace nestim {
namespace {

using Axis = Regression::Axis;

constexpr std::size_t most_curves_overlaid = 8, most_models_by_dashes = 4;

// Makes room for curves and bands, unless they would dwarf the data.
void make_room(Plot& plot) {
  const bool is_logarithmic = plot.y.spacing == Ruler::Spacing::logarithmic;
  ValueRange data{infinity, -infinity};
  ValueRange all = data;
  for (const Series& series : plot.series) {
    for (const Xy& point : series.points) {
      if (std::isinf(point.y) || (is_logarithmic && point.y <= 0)) continue;
      all = {std::fmin(all.lower, point.y), std::fmax(all.upper, point.y)};
      if (series.sets_range)
        data = {std::fmin(data.lower, point.y), std::fmax(data.upper, point.y)};
    }
  }
  if (!(data.lower < data.upper)) return;
  const double margin = (data.upper - data.lower) / 2;
  plot.y.reaches = {std::max(all.lower, is_logarithmic ? data.lower / 2 : data.lower - margin),
                    std::min(all.upper, data.upper + margin)};
}

// So that panels can be compared.
void share_ranges(std::vector<Plot>& plots) {
  std::vector<double> across;
  std::vector<double> up;
  for (const Plot& plot : plots) {
    across.insert(across.end(), plot.x.reaches.begin(), plot.x.reaches.end());
    up.insert(up.end(), plot.y.reaches.begin(), plot.y.reaches.end());
    for (const Series& series : plot.series)
      for (const Xy& point : series.points)
        if (series.sets_range) across.push_back(point.x);
  }
  for (Plot& plot : plots) {
    plot.x.reaches = across;
    plot.y.reaches = up;
  }
}

class CurveFigure {
 public:
  CurveFigure(const Regression& regression, const FigureContext& context)
      : regression_(regression),
        context_(context),
        fits_(regression.fits),
        dots_(regression.pooled.empty() ? regression.dots : regression.pooled) {}

  Figure along_predictor() const {
    const std::size_t levels = regression_.levels.size();
    Figure figure{.columns = 1, .plot_width = 520, .plot_height = 360};
    if (levels == 1) {
      figure.plots = {of_level(0)};
    } else if (!has_effects() && levels <= most_levels_overlaid &&
               fits_.size() <= most_models_by_dashes &&
               levels * fits_.size() <= most_curves_overlaid) {
      figure.plots = {of_all_levels()};
      if (fits_.size() > 1)
        figure.caption = fmt::format("The bands are those of {}. ", context_.key(best().fit).label);
    } else {
      figure = {.columns = levels == 4 ? 2U : 3U, .plot_height = 250};
      if (has_effects() && levels > most_levels_overlaid)
        figure = {.columns = 4, .plot_width = 255, .plot_height = 205};
      for (std::size_t level = 0; level < levels; ++level) {
        figure.plots.push_back(of_level(level));
        figure.plots.back().title = context_.titles.levels(regression_.levels[level]);
      }
      share_ranges(figure.plots);
    }
    figure.caption.insert(0, "The data, with the fitted curve. ");
    return captioned(std::move(figure));
  }

  // The data stand left of each level's tick, and the fits right of it.
  Figure along_levels() const {
    constexpr double aside = 0.12;
    Plot plot = frame();
    std::vector<Dot> dots = dots_;
    std::erase_if(dots, [&](const Dot& dot) { return dot.level >= regression_.levels.size(); });
    add_dots(plot, without_sizes(dots), data_pen, "data",
             [](const Dot& dot, std::size_t, double y) {
               return Xy{dot.x - aside, y};
             });
    for (std::size_t i = 0; i < fits_.size(); ++i) {
      const auto& [label, pen] = context_.key(fits_[i].fit);
      Series values{
          Mark::dots, {pen.colour, 0, 1.3, 1, 1}, {}, fits_.size() > 1 ? label : "fitted"};
      Series bars{Mark::error_bars, {pen.colour}, {}, "", false};
      for (const auto& [grid, bands, population] : fits_[i].curves) {
        const double x =
            grid[0] + aside + 0.4 * static_cast<double>(i) / static_cast<double>(fits_.size());
        values.points.push_back({x, bands[0].fitted});
        bars.points.insert(bars.points.end(), {{x, bands[0].lower}, {x, bands[0].upper}});
      }
      plot.series.insert(plot.series.end(), {bars, values});
    }
    make_room(plot);
    return captioned(
        {fmt::format("The data of each level, and its fitted value with the {} interval. ",
                     context_.percent()),
         {std::move(plot)},
         1,
         std::clamp(100 + 80 * static_cast<double>(regression_.levels.size()), 420.0, 1020.0),
         340});
  }

  Figure against_fitted() const {
    Figure figure{"Under a good fit the data scatter about the dashed line. "};
    for (const RegressionFit& fit : fits_) {
      // Rows that differ only in their limits of truncation have one fitted value.
      if (std::ranges::adjacent_find(fit.fitted, std::not_equal_to()) == fit.fitted.end()) continue;
      Plot plot{.title = fits_.size() > 1 ? context_.key(fit.fit).label : "Data and fit",
                .x = response_ruler(),
                .y = response_ruler(),
                .has_diagonal = true};
      plot.x.title = context_.titles.in_unit_of(regression_.response, "fitted value");
      add_dots(plot, dots_, context_.key(fit.fit).pen, "",
               [&](const Dot&, std::size_t i, double y) {
                 return Xy{fit.fitted[i], y};
               });
      figure.plots.push_back(std::move(plot));
    }
    return captioned(std::move(figure));
  }

 private:
  bool has_effects() const { return std::ranges::any_of(fits_, &RegressionFit::has_effects); }

  const RegressionFit& best() const {
    // One that is not ranked has rank 0, and comes last.
    return *std::ranges::min_element(
        fits_, {}, [&](const RegressionFit& fit) { return context_.fits.fits[fit.fit].rank - 1; });
  }

  // The best is solid.
  std::size_t dashes_of(const RegressionFit& fit) const {
    const auto place = static_cast<std::size_t>(&fit - fits_.data());
    return &fit == &best() ? 0 : place + (&fit < &best() ? 1 : 0);
  }

  Ruler response_ruler() const {
    Ruler ruler{context_.titles.full(regression_.response), regression_.is_logarithmic_response
                                                                ? Ruler::Spacing::logarithmic
                                                                : Ruler::Spacing::linear};
    if (regression_.is_proportion) ruler.title = context_.titles.proportion(regression_.response);
    return ruler;
  }
  Plot frame() const { return {"", ruler_along(regression_, context_.titles), response_ruler()}; }

  // The bar of a pooled proportion already tells of its trials.
  std::vector<Dot> without_sizes(std::vector<Dot> dots) const {
    if (!regression_.pooled.empty())
      for (Dot& dot : dots) dot.count = 1;
    return dots;
  }

  void add_data(Plot& plot, std::size_t level, Pen pen, const std::string& label) const {
    std::vector<Dot> own;
    std::ranges::copy_if(dots_, std::back_inserter(own),
                         [&](const Dot& dot) { return dot.level == level; });
    add_dots(plot, without_sizes(std::move(own)), pen, label,
             [](const Dot& dot, std::size_t, double y) {
               return Xy{dot.x, y};
             });
  }

  // A 0 on a logarithmic axis gets a short piece of its own.
  static std::vector<std::vector<Xy>> pieces_of(const FittedCurve& curve, double Band::*value,
                                                const Ruler& ruler) {
    std::vector<std::vector<Xy>> pieces(1);
    for (std::size_t i = 0; i < curve.grid.size(); ++i) {
      const double y = curve.bands[i].*value;
      if (curve.grid[i] != 0 || std::isnan(ruler.zero_at)) {
        pieces.back().push_back({curve.grid[i], y});
        continue;
      }
      pieces.back() = {{ruler.reaches[0], y}, {ruler.reaches[1], y}};
      pieces.emplace_back();
    }
    return pieces;
  }

  static void add_band(Plot& plot, const FittedCurve& curve, double Band::*lower,
                       double Band::*upper, Pen pen, const std::string& label) {
    const auto below = pieces_of(curve, lower, plot.x);
    const auto above = pieces_of(curve, upper, plot.x);
    for (std::size_t i = 0; i < below.size(); ++i)
      plot.series.push_back(band_between(below[i], above[i], pen, label));
  }

  static void add_line(Plot& plot, const FittedCurve& curve, Pen pen, const std::string& label) {
    if (curve.grid.empty()) return;
    plot.x.reaches.insert(plot.x.reaches.end(), {curve.grid.front(), curve.grid.back()});
    for (std::vector<Xy>& piece : pieces_of(curve, &Band::fitted, plot.x))
      plot.series.push_back({Mark::line, pen, std::move(piece), label, false});
  }

  static void add_median_group(Plot& plot, FittedCurve curve) {
    for (std::size_t i = 0; i < curve.bands.size(); ++i)
      curve.bands[i].fitted = curve.population[i];
    add_line(plot, curve, {data_pen.colour, 1, 0.8}, "median group");
  }

  // Whose unknowns are marked: the best fit, or else the first that has any. Null if none has.
  const RegressionFit* reader() const {
    if (!fits_.empty() && !best().unknowns.empty()) return &best();
    const auto found = std::ranges::find_if(fits_, [](auto& fit) { return !fit.unknowns.empty(); });
    return found == fits_.end() ? nullptr : &*found;
  }

  void add_unknowns(Plot& plot, std::size_t level) const {
    constexpr std::size_t most_with_guides = 8;
    const RegressionFit* fit = reader();
    if (!fit) return;
    // As bars that leave the plot, the guides reach its axes.
    Series guides{Mark::error_bars, guide_pen, {}, "", false};
    Series bars{Mark::error_bars, {}, {}, "", false};
    Series marks{Mark::rings, {0, 0, 1.6, 1, 2}, {}, "read from the curve", false};
    for (const auto& [own_level, point, interval] : fit->unknowns) {
      if (own_level != level) continue;
      guides.points.insert(guides.points.end(),
                           {{-infinity, point.y}, point, {point.x, -infinity}, point});
      bars.points.insert(bars.points.end(), {{interval.lower, point.y}, {interval.upper, point.y}});
      marks.points.push_back(point);
    }
    if (marks.points.size() > most_with_guides) guides.points.clear();
    plot.series.insert(plot.series.end(), {guides, bars, marks});
  }

  Plot of_level(std::size_t level) const {
    Plot plot = frame();
    const bool is_alone = fits_.size() == 1;
    for (const RegressionFit& fit : fits_) {
      const auto& [label, pen] = context_.key(fit.fit);
      if (is_alone)
        add_band(plot, fit.curves[level], &Band::prediction_lower, &Band::prediction_upper,
                 {.colour = pen.colour, .opacity = 0.1}, context_.percent() + " prediction band");
      add_band(plot, fit.curves[level], &Band::lower, &Band::upper,
               {.colour = pen.colour, .opacity = is_alone ? 0.28 : 0.15},
               is_alone ? context_.percent() + " confidence band" : label);
    }
    add_data(plot, level, data_pen, "");
    for (const RegressionFit& fit : fits_) {
      const auto& [label, pen] = context_.key(fit.fit);
      if (is_alone && fit.has_effects) add_median_group(plot, fit.curves[level]);
      add_line(plot, fit.curves[level], pen, is_alone ? "fitted" : label);
    }
    add_unknowns(plot, level);
    make_room(plot);
    return plot;
  }

  Plot of_all_levels() const {
    Plot plot = frame();
    const auto label = [&](std::size_t level) {
      return context_.titles.levels(regression_.levels[level]);
    };
    for (std::size_t level = 0; !fits_.empty() && level < regression_.levels.size(); ++level)
      add_band(plot, best().curves[level], &Band::lower, &Band::upper,
               {.colour = pen_of_level(level).colour, .opacity = 0.2}, label(level));
    for (std::size_t level = 0; level < regression_.levels.size(); ++level) {
      for (const RegressionFit& fit : fits_) {
        Pen pen = pen_of_level(level, dashes_of(fit));
        if (fit.is_common) pen.colour = data_pen.colour;
        add_line(plot, fit.curves[level], pen, fits_.size() > 1 ? "" : label(level));
      }
      add_data(plot, level, pen_of_level(level), label(level));
    }
    for (std::size_t i = 0; fits_.size() > 1 && i < fits_.size(); ++i)
      plot.series.push_back({Mark::line,
                             {data_pen.colour, static_cast<int>(dashes_of(fits_[i]))},
                             {{}},
                             context_.key(fits_[i].fit).label});
    for (std::size_t level = 0; level < regression_.levels.size(); ++level)
      add_unknowns(plot, level);
    make_room(plot);
    return plot;
  }

  Figure captioned(Figure figure) const {
    std::string& text = figure.caption;
    const auto some_dot = [&](const auto& holds) { return std::ranges::any_of(dots_, holds); };
    if (fits_.empty()) text = "The data. There are no estimates to draw. ";
    if (std::ranges::any_of(fits_, &RegressionFit::is_median))
      text += "A fitted value is the median of the response. ";
    if (has_effects()) text += "Each group's fit has its own effects. ";
    if (regression_.axis == Axis::predictor && has_bands())
      text += fmt::format("Shaded: pointwise {} confidence bands{}. ", context_.percent(),
                          has_prediction_band(figure) ? " and, lighter, prediction bands" : "");
    if (const RegressionFit* fit = reader())
      text +=
          fmt::format("Open diamonds: what inverse() reads from the curve{}, with any interval. ",
                      fits_.size() > 1 ? " of " + context_.key(fit->fit).label : "");
    if (!regression_.pooled.empty()) {
      text += fmt::format("Proportions have Wilson's {} intervals{}. ", context_.percent(),
                          dots_.size() < regression_.rows ? ", and like rows are pooled" : "");
    } else {
      if (some_dot([](const Dot& dot) { return !std::isnan(dot.bar.lower); }))
        text += "Error bars reach one sigma to each side. ";
      text += remarks_on_dots(regression_);
    }
    if (some_dot([&](const Dot& dot) {
          return (regression_.is_logarithmic && dot.x < 0) ||
                 (regression_.is_logarithmic_response && dot.upper <= 0);
        }))
      text += "Some rows have no place on a logarithmic axis, and are left out. ";
    if (regression_.axis != Axis::none && regression_.levels.size() < regression_.all_levels)
      text += fmt::format("These are the first {} of {} levels.", regression_.levels.size(),
                          regression_.all_levels);
    return figure;
  }

  bool has_bands() const {
    for (const RegressionFit& fit : fits_)
      for (const FittedCurve& curve : fit.curves)
        if (std::ranges::any_of(curve.bands,
                                [](const Band& band) { return !std::isnan(band.lower); }))
          return true;
    return false;
  }
  static bool has_prediction_band(const Figure& figure) {
    return std::ranges::any_of(figure.plots.front().series, [](const Series& series) {
      return series.label.ends_with("% prediction band") && !series.points.empty();
    });
  }

  const Regression& regression_;
  const FigureContext& context_;
  const std::vector<RegressionFit>& fits_;
  const std::vector<Dot>& dots_;
};

Ruler ruler_of_levels(const Regression& regression, const Titles& titles) {
  std::vector<std::string> names;
  for (const auto& [column, label] : regression.levels.front())
    names.push_back(titles.full(column));
  Ruler ruler{fmt::format("{}", fmt::join(names, ", ")), Ruler::Spacing::linear, -0.6,
              static_cast<double>(regression.levels.size()) - 0.4};
  for (const LevelLabels& level : regression.levels) {
    names.clear();
    for (const auto& [column, label] : level) names.push_back(label);
    ruler.ticks.push_back(static_cast<double>(ruler.ticks.size()));
    ruler.labels.push_back(fmt::format("{}", fmt::join(names, ", ")));
  }
  return ruler;
}

}  // namespace

Ruler ruler_along(const Regression& regression, const Titles& titles) {
  if (regression.axis == Axis::levels) return ruler_of_levels(regression, titles);
  Ruler ruler{titles.full(regression.predictor)};
  if (!regression.is_logarithmic) return ruler;
  ruler.spacing = Ruler::Spacing::logarithmic;
  ValueRange range{infinity, 0};
  bool has_zero = false;
  const auto hold = [&](double x) {
    has_zero = has_zero || x == 0;
    if (x > 0) range = {std::min(range.lower, x), std::max(range.upper, x)};
  };
  for (const Dot& dot : regression.dots) hold(dot.x);
  if (!regression.fits.empty())
    for (const FittedCurve& curve : regression.fits[0].curves)
      std::ranges::for_each(curve.grid, hold);
  if (!has_zero || range.upper == 0) return ruler;
  // As shares of the rest of the axis: the gap to the 0, and half the width of the curve there.
  constexpr double gap = 0.13;
  constexpr double half_width = 0.02;
  const double ratio = std::max(range.upper / range.lower, 2.0);
  ruler.zero_at = range.lower / std::pow(ratio, gap);
  ruler.reaches = {ruler.zero_at / std::pow(ratio, half_width),
                   ruler.zero_at * std::pow(ratio, half_width)};
  return ruler;
}

Figure curve_figure(const Regression& regression, const FigureContext& context) {
  const CurveFigure figure(regression, context);
  if (regression.axis == Axis::predictor) return figure.along_predictor();
  if (regression.axis == Axis::levels) return figure.along_levels();
  // Single proportions say little: they are pooled in the figure of what is expected.
  return regression.is_proportion ? Figure() : figure.against_fitted();
}

}  // namespace nestim
