// The criterion of one fit: its profiles and its contours.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/report/pictures/scale.hpp>

namespace nestim {
namespace {

Ruler ruler_of(const Dimension& dimension, double lower = not_a_number,
               double upper = not_a_number) {
  return {dimension.is_gap ? "least value − " + dimension.name : dimension.name,
          dimension.is_logarithmic ? Ruler::Spacing::logarithmic : Ruler::Spacing::linear, lower,
          upper};
}

std::string height_title(const ProfileCurves& curves) {
  return curves.estimator == "ml" ? "rise of −log-likelihood"
                                  : fmt::format("rise of the {} criterion", curves.estimator);
}

Plot profile_plot(const ProfileCurve& curve, const ProfileCurves& curves, bool has_optimum,
                  Pen pen) {
  Plot plot{fmt::format("Profile of {}{}", curve.dimension.name,
                        curve.is_conditional ? ", shift held" : ""),
            ruler_of(curve.dimension),
            {height_title(curves)}};
  plot.series.push_back({Mark::line, pen, curve.points});
  const auto [lowest, highest] = std::ranges::minmax(curve.points, {}, &Xy::y);
  // So that rounding error along a ridge looks as flat as it is.
  if (highest.y < 1) plot.y.upper = 1;
  if (has_optimum) {
    plot.y.upper = std::fmax(6, 1.8 * curves.cut);
    plot.y.lower = std::max(lowest.y, -plot.y.upper / 2) - plot.y.upper / 25;
    plot.series.push_back({Mark::dots, {pen.colour, 0, 1.4}, {{curve.dimension.estimate, 0}}});
  } else if (highest.y < 1) {
    plot.y.lower = -0.04;
  }
  if (!std::isnan(curves.cut)) plot.baseline = curves.cut;
  return plot;
}

// Between the points of the grid, such a ridge would look like a chain of separate optima.
bool is_too_narrow(const Surface& surface) {
  const auto low = std::ranges::count_if(surface.heights, [](double height) { return height < 5; });
  return !surface.has_many_optima && low < 3 * static_cast<std::ptrdiff_t>(surface.side);
}

// A likelihood's contours crowd outwards, while the lesser optima of a bounded criterion lie high.
std::vector<double> contours_of(const Surface& surface) {
  double highest = 1;
  for (const double height : surface.heights)
    if (std::isfinite(height)) highest = std::max(highest, height);
  std::vector<double> contours{0};
  if (surface.has_many_optima) {
    const double step = round_step(highest / 12);
    while (contours.back() < highest)
      contours.push_back(step * static_cast<double>(contours.size()));
    return contours;
  }
  for (const double contour : {0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0})
    if (contours.back() < highest) contours.push_back(contour);
  return contours;
}

}  // namespace

Figure profile_figure(const ProfileCurves& curves, const Fits& fits, const FitKey& key) {
  const Status status = fits.fits[curves.fit].status;
  Figure figure{fmt::format(
      "{}: the criterion at its best for each value of one parameter. Lower is better. ",
      key.label)};
  figure.plot_height = 240;
  for (const ProfileCurve& curve : curves.profiles)
    figure.plots.push_back(profile_plot(curve, curves, is_optimum(status), key.pen));
  if (!std::isnan(curves.cut))
    figure.caption +=
        fmt::format("The {:.10g}% profile interval lies below the dashed line. ", 100 * fits.level);
  if (!fits.fits[curves.fit].constraints.empty())
    figure.caption += "Every point meets the constraints, and a profile ends where none can. ";
  if (status == Status::unbounded)
    figure.caption += "A profile that falls all the way to one side has no best value. ";
  if (status == Status::not_identified) figure.caption += "A flat profile is a ridge. ";
  if (std::ranges::any_of(curves.profiles, &ProfileCurve::is_conditional))
    figure.caption +=
        "For the other parameters, the shift is held at the least value, which is left out. ";
  if (curves.surface && is_too_narrow(*curves.surface))
    figure.caption += "The criterion's valley is too narrow for contours. ";
  if (curves.profiles.size() < curves.free_parameters)
    figure.caption += fmt::format("These are {} of {} parameters.", curves.profiles.size(),
                                  curves.free_parameters);
  return figure;
}

Figure relief_figure(const Surface& surface, Relief relief, std::string caption) {
  relief.side = surface.side;
  relief.heights = surface.heights;
  relief.is_covered = surface.is_barred;
  Plot plot{
      .x = ruler_of(surface.x, surface.low.x, surface.high.x),
      .y = ruler_of(surface.y, surface.low.y, surface.high.y),
      .series = {{Mark::dots, {0, 0, 1.2}, {{surface.x.estimate, surface.y.estimate}}, "estimate"}},
      .relief = std::move(relief)};
  if (std::isnan(surface.x.estimate)) plot.series.front().label.clear();
  caption += " Lighter is better. ";
  if (std::ranges::count(surface.is_barred, true) > 0)
    caption += "The constraints forbid what is grey. ";
  if (surface.evaluated_side < surface.side)
    caption += fmt::format("Interpolated from {0} by {0} points.", surface.evaluated_side);
  return {std::move(caption), {std::move(plot)}, 1, 500, 370};
}

Figure surface_figure(const ProfileCurves& curves, const FitKey& key) {
  if (!curves.surface || is_too_narrow(*curves.surface)) return {};
  const Surface& surface = *curves.surface;
  Figure figure =
      relief_figure(surface, {.title = height_title(curves), .contours = contours_of(surface)},
                    key.label + ": contours of the criterion.");
  if (!std::isnan(surface.likelihood_estimate.x))
    figure.plots[0].series.push_back({Mark::crosses,
                                      {pen_number(4).colour, 0, 1.8},
                                      {surface.likelihood_estimate},
                                      "maximum likelihood"});
  return figure;
}

}  // namespace nestim
