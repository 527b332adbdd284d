#include <algorithm>

#include <fmt/core.h>

#include <nestim/report/fits.hpp>
#include <nestim/report/fits_prose.hpp>
#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/report/pictures/html.hpp>
#include <nestim/report/pictures/pages.hpp>

namespace nestim {
namespace {

std::vector<FitKey> keys_of(std::span<const Fit> group) {
  const auto differ = [&](std::string Fit::*name) {
    return std::ranges::any_of(group,
                               [&](const Fit& fit) { return fit.*name != group.front().*name; });
  };
  std::vector<FitKey> keys;
  for (const Fit& fit : group) {
    std::string label = differ(&Fit::strategy) ? fit.strategy : fit.model;
    if (differ(&Fit::strategy) && differ(&Fit::model)) label.insert(0, fit.model + ", ");
    keys.push_back({label, pen_number(keys.size())});
  }
  return keys;
}

std::string heading_of(const Fits& fits, const Fit& fit) {
  std::string heading;
  for (std::size_t i = 0; i < fits.by.size(); ++i)
    heading += fmt::format("{}{} = {}", i > 0 ? ", " : "", fits.by[i], fit.group[i]);
  return heading.empty() ? "Plots" : heading;
}

Section section_of(const GroupDiagnostics& group, const Fits& fits, std::span<const FitKey> keys) {
  Section section{heading_of(fits, fits.fits[group.first_fit])};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Fit& fit = fits.fits[group.first_fit + i];
    section.remarks.push_back(
        {fmt::format("{}{}:", keys.size() > 1 ? keys[i].label + ", " : "", name_of(fit.status)),
         fmt::format("{}. {}", meaning_of(fit, fits), fit.message), !is_optimum(fit.status)});
  }
  if (group.views.size() < group.cells && !group.views.empty())
    section.html = element("p class=thinned",
                           fmt::format("The data are drawn for the first {} of {} sets of levels.",
                                       group.views.size(), group.cells));
  for (const View& view : group.views) section.add(data_figure(view, fits, keys));
  std::vector<Figure> surfaces;
  for (const ProfileCurves& curves : group.fit_curves) {
    const Fit& fit = fits.fits[curves.fit];
    const FitKey& key = keys[curves.fit - group.first_fit];
    section.add(fits.is_objective ? objective_profile_figure(curves, fit, key)
                                  : profile_figure(curves, fits, key));
    surfaces.push_back(fits.is_objective ? objective_surface_figure(curves, fit, key)
                                         : surface_figure(curves, key));
  }
  for (Figure& surface : surfaces) section.add(std::move(surface));
  return section;
}

}  // namespace

Page page_of(const Fits& fits, const Diagnostics& diagnostics) {
  Page page{fits.is_objective ? "The minimum of an objective"
                              : fmt::format("Fits to {}", fits.source)};
  page.sections.push_back({.heading = "Estimates", .html = tables_as_html([&](const Sink& sink) {
                                                     write_fits_table(fits, sink);
                                                   })});
  if (fits.fits.empty()) return page;
  if (diagnostics.chosen.size() < diagnostics.groups)
    page.thinned.push_back(fmt::format(
        "{} of {} groups have plots of their own: first those with no optimum, then those on a "
        "bound or with a note, then those that fit worst. To see others, select them with --where.",
        diagnostics.chosen.size(), diagnostics.groups));
  if (diagnostics.drawn_per_group < diagnostics.fits_per_group)
    page.thinned.push_back(fmt::format("The first {} of each group's {} fits are drawn.",
                                       diagnostics.drawn_per_group, diagnostics.fits_per_group));

  const std::vector<FitKey> keys = keys_of(std::span(fits.fits).first(diagnostics.fits_per_group));
  Section overview{"All groups"};

  for (std::size_t place = 0; place < diagnostics.drawn_per_group; ++place)
    overview.add(groups_figure(fits, keys.size(), place, keys[place]));
  page.sections.push_back(std::move(overview));
  for (const GroupDiagnostics& group : diagnostics.chosen)
    page.sections.push_back(section_of(group, fits, keys));
  return page;
}

}  // namespace nestim
