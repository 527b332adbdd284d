// An objective without data: its profiles and its contours.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/fits_figures.hpp>
#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/report/pictures/scale.hpp>

namespace nestim {
namespace {

// Round heights that part the allowed ground into ever smaller shares towards its lowest point.
std::vector<double> contours_by_area(const Surface& surface) {
  std::vector<double> heights;
  for (std::size_t i = 0; i < surface.heights.size(); ++i)
    if (std::isfinite(surface.heights[i]) && surface.heights[i] > 0 &&
        (surface.is_barred.empty() || !surface.is_barred[i]))
      heights.push_back(surface.heights[i]);
  std::vector<double> contours{0};
  if (heights.empty()) return contours;
  std::ranges::sort(heights);
  for (const double share : {0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 0.8, 1.0}) {
    const auto place = static_cast<std::size_t>(share * static_cast<double>(heights.size() - 1));
    if (const double contour = round_step(heights[place]); contour > contours.back())
      contours.push_back(contour);
  }
  return contours;
}

std::vector<Xy> other_optima(const Surface& surface, const Fit& fit) {
  const auto place_of = [&](const Dimension& dimension) {
    return std::ranges::find(fit.parameters, dimension.name, &Estimate::name) -
           fit.parameters.begin();
  };
  std::vector<Xy> points;
  for (const LocalOptimum& optimum : optima_of(fit))
    if (&optimum != fit.optima.data())
      points.push_back(
          {optimum.estimates.at(place_of(surface.x)), optimum.estimates.at(place_of(surface.y))});
  return points;
}

}  // namespace

Figure objective_profile_figure(const ProfileCurves& curves, const Fit& fit, const FitKey& key) {
  const bool are_sections = std::ranges::any_of(curves.profiles, &ProfileCurve::is_conditional);
  Figure figure{key.label + ": "};
  if (are_sections) {
    figure.caption += fmt::format(
        "the objective along one parameter, with any others held at {}. ",
        std::isnan(curves.profiles[0].dimension.estimate) ? "the start" : "the minimum");
  } else {
    figure.caption += "the objective at its nearest minimum for each value of one parameter. ";
  }
  figure.plot_height = 240;
  for (const ProfileCurve& curve : curves.profiles) {
    const Dimension& dimension = curve.dimension;
    figure.plots.push_back(
        {fmt::format("{} {}", are_sections ? "Section along" : "Profile of", dimension.name),
         {dimension.name},
         {"objective"},
         {{Mark::line, key.pen, curve.points},
          {Mark::dots, {key.pen.colour, 0, 1.4}, {{dimension.estimate, fit.objective}}}}});
  }
  if (!fit.constraints.empty())
    figure.caption += "Nothing is drawn where no point was found that meets the constraints. ";
  if (curves.profiles.size() < curves.free_parameters)
    figure.caption += fmt::format("These are {} of {} parameters.", curves.profiles.size(),
                                  curves.free_parameters);
  return figure;
}

Figure objective_surface_figure(const ProfileCurves& curves, const Fit& fit, const FitKey& key) {
  if (!curves.surface) return {};
  std::vector<double> contours = contours_by_area(*curves.surface);
  if (contours.size() < 3) return {};
  Figure figure = relief_figure(*curves.surface,
                                {.title = "rise of the objective", .contours = std::move(contours)},
                                key.label + ": contours of the objective.");
  if (std::vector<Xy> others = other_optima(*curves.surface, fit); !others.empty())
    figure.plots[0].series.push_back({Mark::rings, {0, 0, 1.2}, std::move(others), "other optima"});
  return figure;
}

}  // namespace nestim
