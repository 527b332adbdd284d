#include <algorithm>

#include <fmt/format.h>

#include <nestim/plan/figure_kinds.hpp>
#include <nestim/report/fits.hpp>
#include <nestim/report/fits_prose.hpp>
#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/pictures/regression_figures.hpp>
#include <nestim/report/writers/html.hpp>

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

std::string heading_of(const Fit& fit, const FigureContext& context) {
  LevelLabels labels;
  for (std::size_t i = 0; i < fit.group.size(); ++i)
    labels.emplace_back(context.fits.by[i], fit.group[i]);
  return labels.empty() ? std::string(plain_heading) : context.titles.levels(labels);
}

// Of a figure whose rulers bear the bare names of parameters. A relief's grid fixes its scales.
Figure retitled(Figure figure, const Titles& titles) {
  for (Plot& plot : figure.plots) {
    for (Ruler* ruler : {&plot.x, &plot.y}) {
      const Ruler chosen = titles.ruler(ruler->title, ruler->spacing);
      ruler->title = chosen.title;
      if (!plot.relief) ruler->spacing = chosen.spacing;
    }
  }
  return figure;
}

void add_as(std::string_view kind, Figure figure, Section& section) {
  figure.kind = kind;
  section.add(std::move(figure));
}

void add_data_figures(const GroupDiagnostics& group, const FigureContext& context,
                      const FiguresPlan& figures, Section& section) {
  for (const Regression& regression : group.regressions) {
    if (figures.shows("curve", group.suits_general))
      add_as("curve", curve_figure(regression, context), section);
    add_as("expected", calibration_figure(regression, context), section);
  }
  add_as("expected", frequency_figure(group.frequencies, context), section);
  for (const Regression& regression : group.regressions)
    for (const RegressionFit& fit : regression.fits)
      if (figures.shows("residuals", !regression.is_binary))
        add_as("residuals", residual_figure(regression, fit, context), section);
  if (!figures.shows("distribution", group.suits_general && group.frequencies.empty())) return;
  for (const View& view : group.views)
    add_as("distribution", distribution_figure(view, context), section);
  if (!group.views.empty() && group.views.size() < group.views[0].all_levels)
    section.html = element("p class=thinned",
                           fmt::format("The data are drawn for the first {} of {} sets of levels.",
                                       group.views.size(), group.views[0].all_levels));
}

void add_criterion_figures(const GroupDiagnostics& group, const FigureContext& context,
                           const FiguresPlan& figures, bool is_brief, Section& section) {
  const Fits& fits = context.fits;
  for (const std::string_view kind : {"profiles", "contours"}) {
    if (is_brief || !figures.shows(kind)) continue;
    for (const ProfileCurves& curves : group.fit_curves) {
      const Fit& fit = fits.fits[curves.fit];
      const FitKey& key = context.key(curves.fit);
      Figure figure;
      if (kind == "profiles") {
        figure = fits.is_objective ? objective_profile_figure(curves, fit, key)
                                   : profile_figure(curves, fits, key);
      } else {
        figure = fits.is_objective ? objective_surface_figure(curves, fit, key)
                                   : surface_figure(curves, key);
      }
      add_as(kind, retitled(std::move(figure), context.titles), section);
    }
  }
}

void note_missing_figures(const FiguresPlan& figures, Page& page) {
  const std::vector<Figure> drawn = page.figures();
  for (const std::string& kind : figures.show)
    if (kind != usual_figures && std::ranges::count(drawn, kind, &Figure::kind) == 0)
      page.notes.push_back(
          fmt::format("figures.show asks for '{}', but these fits have no such figure.", kind));
}

// Among many groups with charts of their own, one without trouble leaves to the figures over all
// groups what those show: its quantiles and its intervals.
bool is_drawn_briefly(const GroupDiagnostics& group, const Fits& fits,
                      const Diagnostics& diagnostics) {
  constexpr std::size_t most_groups_in_full = 3;
  const auto is_plain = [](const Fit& fit) {
    return fit.status == Status::converged && fit.message.empty();
  };
  return diagnostics.chosen.size() > most_groups_in_full && diagnostics.figures.groups.empty() &&
         diagnostics.figures.show.empty() && !group.charts.empty() &&
         std::ranges::all_of(
             std::span(fits.fits).subspan(group.first_fit, diagnostics.fits_per_group), is_plain);
}

Section section_of(const GroupDiagnostics& group, const FigureContext& context,
                   const FiguresPlan& figures, bool is_brief) {
  const auto& [fits, keys, titles] = context;
  Section section{heading_of(fits.fits[group.first_fit], context)};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Fit& fit = fits.fits[group.first_fit + i];
    section.remarks.push_back(
        {fmt::format("{}{}:", keys.size() > 1 ? keys[i].label + ", " : "", name_of(fit.status)),
         fmt::format("{}. {}", meaning_of(fit, fits), fit.message), !is_optimum(fit.status)});
  }
  for (const Chart& chart : group.charts)
    if (!is_brief || chart.kind != Chart::Kind::quantiles)
      section.add(chart_figure(chart, context));
  for (std::size_t i = 0; figures.shows("effects") && i < keys.size(); ++i)
    for (const ColumnEffects& column : fits.fits[group.first_fit + i].effects)
      add_as("effects", effects_figure(column, group.first_fit + i, context), section);
  add_data_figures(group, context, figures, section);
  add_criterion_figures(group, context, figures, is_brief, section);
  return section;
}

}  // namespace

std::string FigureContext::percent() const { return fmt::format("{:.10g}%", 100 * fits.level); }

Page page_of(const Fits& fits, const Diagnostics& diagnostics) {
  Page page{fits.is_objective ? "The minimum of an objective"
                              : fmt::format("Fits to {}", fits.source)};
  page.sections.push_back({.heading = "Estimates", .html = tables_as_html([&](const Sink& sink) {
                                                     write_fits_table(fits, sink);
                                                   })});
  if (fits.fits.empty()) return page;
  const FiguresPlan& figures = diagnostics.figures;
  if (diagnostics.chosen.size() < diagnostics.groups && figures.groups.empty())
    page.thinned.push_back(fmt::format(
        "{} of {} groups have plots of their own: first those with no optimum, then those on a "
        "bound or with a note, then those that fit worst. To see others, name them in `groups` "
        "under [figures].",
        diagnostics.chosen.size(), diagnostics.groups));
  if (diagnostics.drawn_per_group < diagnostics.fits_per_group)
    page.thinned.push_back(fmt::format("The first {} of each group's {} fits are drawn.",
                                       diagnostics.drawn_per_group, diagnostics.fits_per_group));

  const std::vector<FitKey> keys = keys_of(std::span(fits.fits).first(diagnostics.fits_per_group));
  const FigureContext context{fits, keys, Titles(figures)};
  Section overview{"All groups"};
  for (const Chart& chart : diagnostics.charts) overview.add(chart_figure(chart, context));
  for (std::size_t place = 0; figures.shows("groups") && place < diagnostics.drawn_per_group;
       ++place)
    add_as("groups", retitled(groups_figure(fits, keys.size(), place, keys[place]), context.titles),
           overview);
  page.sections.push_back(std::move(overview));
  const auto is_brief = [&](const GroupDiagnostics& group) {
    return is_drawn_briefly(group, fits, diagnostics);
  };
  for (const GroupDiagnostics& group : diagnostics.chosen)
    page.sections.push_back(section_of(group, context, figures, is_brief(group)));
  if (std::ranges::any_of(diagnostics.chosen, is_brief))
    page.thinned.emplace_back(
        "Groups whose fits converged without a note have no quantiles, profiles or contours of "
        "their own. To see those, name the groups in `groups` under [figures], or the figures in "
        "`show`.");
  note_missing_figures(figures, page);
  return page;
}

}  // namespace nestim
