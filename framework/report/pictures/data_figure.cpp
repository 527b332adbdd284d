// The data of one view, with each fit laid over them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include <nestim/report/pictures/fit_figures.hpp>

namespace nestim {
namespace {

using Spacing = Ruler::Spacing;

// A censored row stands at its known end and points to the other, or is a stroke between both.
// A symbol's area grows with the row's count.
void add_rows(Plot& plot, std::span<const Dot> dots, Pen pen, const auto& place) {
  Series outliers{Mark::crosses, pen, {}, "most outlying"};
  pen = pen_for_dots(pen, dots.size());
  Series exact{Mark::dots, pen};
  Series above{Mark::rising, pen, {}, "at least this"};
  Series below{Mark::falling, pen, {}, "at most this"};
  Series middles{Mark::rings, pen, {}, "middle of a range"};
  Series strokes{Mark::line, {pen.colour, 0, 0.6, pen.opacity / 2}};
  const auto [fewest, most] = std::ranges::minmax(dots, {}, &Dot::count);
  const double unit = std::max(fewest.count, most.count / 8);
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const Dot& dot = dots[i];
    const auto add = [&](Series& series, double y) {
      series.points.push_back(place(i, y));
      series.sizes.push_back(std::max(0.6, std::sqrt(dot.count / unit)));
    };
    if (dot.lower == dot.upper) {
      add(dot.is_outlier ? outliers : exact, dot.lower);
    } else if (std::isinf(dot.upper)) {
      add(above, dot.lower);
    } else if (std::isinf(dot.lower)) {
      add(below, dot.upper);
    } else {
      add(middles, std::midpoint(dot.lower, dot.upper));
      strokes.points.insert(strokes.points.end(), {place(i, dot.lower), place(i, dot.upper), {}});
    }
  }
  plot.series.insert(plot.series.end(), {strokes, middles, above, below, exact, outliers});
}

// Makes room for curves and bands, unless they would dwarf the data.
void make_room(Plot& plot) {
  double least = infinity;
  double most = -infinity;
  for (const Series& series : plot.series) {
    if (!series.sets_range) continue;
    for (const Xy& point : series.points) {
      least = std::fmin(least, point.y);
      most = std::fmax(most, point.y);
    }
  }
  if (!(least < most)) return;
  const double margin = (most - least) / 2;
  for (const Series& series : plot.series)
    for (const Xy& point : series.points)
      if (!series.sets_range)
        plot.y.reaches.push_back(std::clamp(point.y, least - margin, most + margin));
}

Series band_of(const Overlay& overlay, double Band::*lower, double Band::*upper, Pen pen,
               std::string label) {
  Series series{Mark::area, pen, {}, std::move(label), false};
  std::vector<Xy> top;
  for (std::size_t i = 0; i < overlay.grid.size(); ++i) {
    const Band& band = overlay.bands[i];
    if (!std::isfinite(band.*lower + band.*upper)) continue;
    series.points.push_back({overlay.grid[i], band.*lower});
    top.push_back({overlay.grid[i], band.*upper});
  }
  series.points.insert(series.points.end(), top.rbegin(), top.rend());
  return series;
}

class DataFigure {
 public:
  DataFigure(const View& view, const Fits& fits, std::span<const FitKey> keys)
      : view_(view),
        fits_(fits),
        keys_(keys),
        response_(fits.response.empty() ? "value" : fits.response) {}

  Figure of_distribution() const {
    Figure figure{view_.factor_levels.empty() ? "" : view_.factor_levels + ". "};
    if (!view_.histogram.densities.empty()) {
      figure.plots.push_back(histogram());
      if (view_.is_censored)
        figure.caption += "Bars and points allow for censoring (Kaplan-Meier, Turnbull). ";
      if (view_.histogram.beyond > 1e-9)
        figure.caption += fmt::format("{:.2g}% of the distribution lies beyond the bars. ",
                                      100 * view_.histogram.beyond);
    }
    if (has_quantiles()) {
      figure.plots.push_back(quantile_plot("fitted quantile", response_));
      figure.caption += "Under a good fit the quantiles lie on the dashed line. ";
    }
    if (!view_.probabilities.empty()) figure.plots.push_back(probability_plot());
    if (view_.probabilities.size() < view_.steps)
      figure.caption += fmt::format("Thinned to {} of {} points, keeping both tails. ",
                                    view_.probabilities.size(), view_.steps);
    if (view_.overlays.empty()) figure.caption += "There are no estimates to draw.";
    return figure;
  }

  Figure of_regression() const {
    Figure figure{view_.factor_levels.empty() ? "" : view_.factor_levels + ". "};
    // Rows that differ only in their limits of truncation have one fitted value.
    const auto varies = [](const Overlay& overlay) {
      return std::ranges::adjacent_find(overlay.fitted, std::not_equal_to()) !=
             overlay.fitted.end();
    };
    const bool has_spread = view_.has_curve || std::ranges::any_of(view_.overlays, varies);
    if (view_.has_curve) {
      figure.plots.push_back(curve());
    } else if (has_spread) {
      figure.plots.push_back(against_fitted());
    }
    if (view_.overlays.empty()) {
      figure.caption += "There are no estimates to draw. ";
    } else if (has_spread) {
      figure.plots.push_back(residuals());
      figure.caption += fmt::format("A fitted value is the {} of the response. ",
                                    view_.is_discrete ? "mean" : "median");
    }
    if (has_quantiles()) {
      figure.plots.push_back(quantile_plot("normal quantile", "normal score of the row"));
      figure.caption +=
          "If the distribution of errors is right, the rows' scores lie on the dashed line. ";
    }
    if (std::ranges::any_of(view_.dots,
                            [&](auto& dot) { return dot.count != view_.dots[0].count; }))
      figure.caption += "Larger symbols count more units. ";
    if (view_.dots.size() < view_.rows)
      figure.caption +=
          fmt::format("Thinned to {} of {} rows: a spread of them, and the most outlying.",
                      view_.dots.size(), view_.rows);
    return figure;
  }

 private:
  const FitKey& key_of(const Overlay& overlay) const { return keys_[overlay.fit % keys_.size()]; }
  bool has_quantiles() const {
    return std::ranges::any_of(view_.overlays, [](auto& each) { return !each.quantiles.empty(); });
  }
  Series line_of(const Overlay& overlay, std::vector<Xy> points) const {
    return {Mark::line, key_of(overlay).pen, std::move(points), key_of(overlay).label, false};
  }

  Plot histogram() const {
    const auto& [first, width, densities, beyond] = view_.histogram;
    Series bars{Mark::bars, {0xdcdcdc}};
    for (std::size_t i = 0; i < densities.size(); ++i) {
      const double left = first + width * static_cast<double>(i);
      bars.points.insert(
          bars.points.end(),
          {{left, 0}, {left, densities[i]}, {left + width, densities[i]}, {left + width, 0}});
    }
    Plot plot{"Histogram and density", {response_}, {"density", Spacing::linear, 0}, {bars}};
    plot.x.reaches = {first - width};
    const double tallest = std::ranges::max(densities);
    double peak = tallest;
    for (const Overlay& overlay : view_.overlays) {
      plot.series.push_back(line_of(overlay, overlay.density));
      for (const Xy& point : overlay.density) peak = std::fmax(peak, point.y);
    }
    plot.y.upper = 1.05 * std::min(peak, 2 * tallest);  // a density may have a pole
    return plot;
  }

  Plot quantile_plot(std::string across, std::string up) const {
    Plot plot{
        .title = "Q-Q plot", .x = {std::move(across)}, .y = {std::move(up)}, .has_diagonal = true};
    for (const Overlay& overlay : view_.overlays)
      plot.series.push_back({Mark::dots,
                             pen_for_dots(key_of(overlay).pen, overlay.quantiles.size()),
                             overlay.quantiles, key_of(overlay).label});
    return plot;
  }

  Plot probability_plot() const {
    const std::vector<Xy>& points = view_.probabilities;
    const bool spans_decades = points.front().x > 0 && points.back().x > 10 * points.front().x;
    Plot plot{"Probability plot",
              {response_, spans_decades ? Spacing::logarithmic : Spacing::linear},
              {"cumulative probability", Spacing::probability},
              {{Mark::dots, pen_for_dots(data_pen, points.size()), points, "data"}}};
    for (const Overlay& overlay : view_.overlays)
      plot.series.push_back(line_of(overlay, overlay.cdf));
    return plot;
  }

  Plot curve() const {
    Plot plot{"Data and curve", {fits_.predictors.front()}, {response_}};
    const bool is_alone = view_.overlays.size() == 1;
    const auto named = [&](std::string_view kind) {
      return fmt::format("{:.10g}% {} band", 100 * fits_.level, kind);
    };
    for (const Overlay& overlay : view_.overlays) {
      const std::uint32_t colour = key_of(overlay).pen.colour;
      if (is_alone)
        plot.series.push_back(band_of(overlay, &Band::prediction_lower, &Band::prediction_upper,
                                      {.colour = colour, .opacity = 0.1}, named("prediction")));
      plot.series.push_back(band_of(overlay, &Band::lower, &Band::upper,
                                    {.colour = colour, .opacity = is_alone ? 0.28 : 0.15},
                                    named("confidence")));
    }
    add_rows(plot, view_.dots, data_pen, [&](std::size_t i, double y) {
      return Xy{view_.dots[i].x, y};
    });
    for (const Overlay& overlay : view_.overlays) {
      Series& line = plot.series.emplace_back(line_of(overlay, {}));
      for (std::size_t i = 0; i < overlay.grid.size(); ++i)
        line.points.push_back({overlay.grid[i], overlay.bands[i].fitted});
    }
    make_room(plot);
    return plot;
  }

  Plot against_fitted() const {
    Plot plot{
        .title = "Data and fit", .x = {"fitted value"}, .y = {response_}, .has_diagonal = true};
    for (const Overlay& overlay : view_.overlays)
      add_rows(plot, view_.dots, key_of(overlay).pen, [&](std::size_t i, double y) {
        return Xy{overlay.fitted[i], y};
      });
    return plot;
  }

  Plot residuals() const {
    const bool has_one = view_.has_curve;
    Plot plot{.title = "Residuals",
              .x = {has_one ? fits_.predictors.front() : "fitted value"},
              .y = {"observed − fitted"},
              .baseline = 0};
    for (const Overlay& overlay : view_.overlays)
      add_rows(plot, view_.dots, key_of(overlay).pen, [&](std::size_t i, double y) {
        return Xy{has_one ? view_.dots[i].x : overlay.fitted[i], y - overlay.fitted[i]};
      });
    return plot;
  }

  const View& view_;
  const Fits& fits_;
  std::span<const FitKey> keys_;
  std::string response_;
};

}  // namespace

Figure data_figure(const View& view, const Fits& fits, std::span<const FitKey> keys) {
  const DataFigure figure(view, fits, keys);
  return view.dots.empty() ? figure.of_distribution() : figure.of_regression();
}

}  // namespace nestim
