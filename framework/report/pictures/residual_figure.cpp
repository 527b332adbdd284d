#include <algorithm>

#include <nestim/report/pictures/dots.hpp>
#include <nestim/report/pictures/regression_figures.hpp>

namespace nestim {
namespace {

using Residuals = RegressionFit::Residuals;

// Along the regression's predictor, or else against the fitted values.
Plot residual_plot(const Regression& regression, const RegressionFit& fit,
                   const FigureContext& context) {
  const Titles& titles = context.titles;
  const bool has_x = regression.axis == Regression::Axis::predictor;
  Plot plot{.title = "Residuals",
            .y = {titles.in_unit_of(regression.response, "observed − fitted")},
            .baseline = 0};
  if (context.keys.size() > 1) plot.title += ": " + context.key(fit.fit).label;
  if (fit.kind != Residuals::plain) {
    plot.y.title =
        fit.kind == Residuals::standardized ? "standardized residual" : "quantile residual";
    plot.y.reaches = {-2, 2};
  }
  if (has_x) {
    plot.x = ruler_along(regression, titles);
  } else if (regression.is_proportion) {
    plot.x.title = "fitted proportion";
  } else {
    plot.x.title = titles.in_unit_of(regression.response, "fitted value");
    if (regression.is_logarithmic_response) plot.x.spacing = Ruler::Spacing::logarithmic;
  }
  const bool by_level = regression.all_levels > 1 && regression.all_levels <= most_levels_overlaid;
  std::vector<std::vector<Dot>> dots(by_level ? regression.all_levels : 1);
  for (std::size_t i = 0; i < regression.dots.size(); ++i) {
    const Dot& dot = regression.dots[i];
    dots[by_level ? dot.level : 0].push_back({has_x ? dot.x : fit.fitted[i], fit.residuals[i].lower,
                                              fit.residuals[i].upper, dot.count, dot.is_outlier});
  }
  for (std::size_t level = 0; level < dots.size(); ++level)
    add_dots(plot, dots[level], by_level ? pen_of_level(level) : context.key(fit.fit).pen,
             by_level ? titles.levels(regression.levels[level]) : "",
             [](const Dot& dot, std::size_t, double y) {
               return Xy{dot.x, y};
             });
  return plot;
}

}  // namespace

Figure residual_figure(const Regression& regression, const RegressionFit& fit,
                       const FigureContext& context) {
  Figure figure{context.keys.size() > 1 ? context.key(fit.fit).label + ". " : ""};
  if (regression.axis == Regression::Axis::predictor ||
      std::ranges::adjacent_find(fit.fitted, std::not_equal_to()) != fit.fitted.end()) {
    figure.plots.push_back(residual_plot(regression, fit, context));
    figure.caption += "Under a good fit the residuals scatter evenly about 0. ";
    if (fit.kind == Residuals::standardized)
      figure.caption += "Each is divided by its row's standard deviation. ";
    if (fit.kind == Residuals::quantile)
      figure.caption += "Each is the normal score of the row's place in its fitted distribution. ";
    if (fit.has_effects)
      figure.caption += "They are taken from each group's own fit, and so are a little too small. ";
    figure.caption += remarks_on_dots(regression);
  }
  if (!fit.scores.empty()) {
    figure.plots.push_back(
        {.title = "Q-Q plot",
         .x = {"normal quantile"},
         .y = {"normal score of the row"},
         .series = {{Mark::dots, pen_for_dots(data_pen, fit.scores.size()), fit.scores}},
         .has_diagonal = true});
    figure.caption +=
        "If the distribution of errors is right, the rows' scores lie on the dashed line.";
  }
  return figure;
}

}  // namespace nestim
