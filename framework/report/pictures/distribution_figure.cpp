// The distribution of one view, with each fit laid over them.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/fit_figures.hpp>

namespace nestim {
namespace {

using Spacing = Ruler::Spacing;

class DataFigure {
 public:
  DataFigure(const View& view, const FigureContext& context)
      : view_(view),
        context_(context),
        titles_(context.titles),
        response_(view.response.empty() ? "value" : view.response) {}

  Figure of_distribution() const {
    Figure figure{view_.level.empty() ? "" : titles_.levels(view_.level) + ". "};
    if (!view_.histogram.densities.empty()) {
      figure.plots.push_back(histogram());
      if (view_.is_censored)
        figure.caption += "Bars and points allow for censoring (Kaplan-Meier, Turnbull). ";
      if (view_.histogram.beyond > 1e-9)
        figure.caption += fmt::format("{:.2g}% of the distribution lies beyond the bars. ",
                                      100 * view_.histogram.beyond);
    }
    if (has_quantiles()) {
      figure.plots.push_back(quantile_plot());
      figure.caption += "Under a good fit the quantiles lie on the dashed line. ";
    }
    if (!view_.probabilities.empty()) figure.plots.push_back(probability_plot());
    if (view_.probabilities.size() < view_.steps)
      figure.caption += fmt::format("Thinned to {} of {} points, keeping both tails. ",
                                    view_.probabilities.size(), view_.steps);
    if (view_.overlays.empty()) figure.caption += "There are no estimates to draw.";
    return figure;
  }

 private:
  const FitKey& key_of(const Overlay& overlay) const { return context_.key(overlay.fit); }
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
    Plot plot{"Histogram and density",
              {titles_.full(response_)},
              {"density", Spacing::linear, 0},
              {bars}};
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

  Plot quantile_plot() const {
    Plot plot{.title = "Q-Q plot",
              .x = titles_.ruler(response_),
              .y = titles_.ruler(response_),
              .has_diagonal = true};
    plot.x.title = titles_.in_unit_of(response_, "fitted quantile");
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
              titles_.ruler(response_, spans_decades ? Spacing::logarithmic : Spacing::linear),
              {"cumulative probability", Spacing::probability},
              {{Mark::dots, pen_for_dots(data_pen, points.size()), points, "data"}}};
    for (const Overlay& overlay : view_.overlays)
      plot.series.push_back(line_of(overlay, overlay.cdf));
    return plot;
  }

  const View& view_;
  const FigureContext& context_;
  const Titles& titles_;
  std::string response_;
};

}  // namespace

Figure distribution_figure(const View& view, const FigureContext& context) {
  return DataFigure(view, context).of_distribution();
}

}  // namespace nestim
