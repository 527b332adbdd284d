// The estimates of all groups side by side.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/fits_prose.hpp>
#include <nestim/report/fits_terms.hpp>
#include <nestim/report/pictures/fit_figures.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_terms = 6, fewest_groups = 4, most_groups = 150;
constexpr std::size_t most_groups_named = 40;

struct Entry {
  const Estimate* term;
  bool is_optimum;
  const std::vector<std::string>* group;
};

Plot plot_of(std::vector<Entry>& entries, Pen pen) {
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.term->estimate; });
  const std::size_t shown = std::min(entries.size(), most_groups);
  pen.weight = shown > 40 ? 0.55 : 1;
  Series intervals{Mark::line, {pen.colour, 0, 0.6, 0.45}, {}, "", false};
  Series optima{Mark::dots, pen};
  Series others{Mark::rings, {data_pen.colour, 0, pen.weight}, {}, "no optimum"};
  Plot plot{"", {"groups, in order of estimate"}, {entries.front().term->name}};
  double span = entries.back().term->estimate - entries.front().term->estimate;
  span = std::fmax(span, 3 * entries[entries.size() / 2].term->std_error);
  for (std::size_t i = 0; i < shown; ++i) {
    const std::size_t rank = i * (entries.size() - 1) / (shown - 1);
    const Estimate& term = *entries[rank].term;
    const double estimate = term.estimate;
    const auto x = static_cast<double>(rank + 1);
    (entries[rank].is_optimum ? optima : others).points.push_back({x, estimate});
    // An end that is open, or very far, leaves the picture.
    const auto within = [&](double end, double spans) {
      return Xy{x, std::clamp(end, estimate - spans * span, estimate + spans * span)};
    };
    intervals.points.insert(intervals.points.end(),
                            {within(term.lower, 50), within(term.upper, 50), {}});
    plot.y.reaches.insert(plot.y.reaches.end(), {within(term.lower, 1).y, within(term.upper, 1).y});
  }
  plot.series = {intervals, optima, others};
  return plot;
}

// Lays the plot on its side, with a line for each of the sorted entries.
void name_groups(const std::vector<Entry>& entries, const Fits& fits, Plot& plot) {
  for (Series& series : plot.series)
    for (Xy& point : series.points) std::swap(point.x, point.y);
  plot.x = plot.y;
  plot.y = {fmt::format("{}", fmt::join(fits.by, ", ")), Ruler::Spacing::linear, 0.5,
            static_cast<double>(entries.size()) + 0.5};
  for (const Entry& entry : entries) {
    plot.y.ticks.push_back(static_cast<double>(plot.y.ticks.size() + 1));
    plot.y.labels.push_back(fmt::format("{}", fmt::join(*entry.group, ", ")));
  }
}

}  // namespace

Figure groups_figure(const Fits& fits, std::size_t fits_per_group, std::size_t place,
                     const FitKey& key) {
  std::vector<std::vector<Entry>> terms;
  bool has_more_terms = false;
  for (std::size_t index = place; index < fits.fits.size(); index += fits_per_group) {
    for (const Estimate* term : terms_of(fits.fits[index])) {
      if (term->fixed || !std::isfinite(term->estimate)) continue;
      const Entry entry{term, is_optimum(fits.fits[index].status), &fits.fits[index].group};
      const auto same =
          std::ranges::find(terms, term->name, [](auto& list) { return list.front().term->name; });
      if (same != terms.end()) {
        same->push_back(entry);
      } else if (terms.size() < most_terms) {
        terms.push_back({entry});
      } else {
        has_more_terms = true;
      }
    }
  }
  Figure figure{fmt::format("{}: each group's estimate", key.label)};
  const std::size_t groups = fits.fits.size() / fits_per_group;
  const bool are_named = groups <= most_groups_named;
  constexpr double margins = 70;
  constexpr double line_height = 15;
  figure.plot_height =
      std::max(230.0, are_named ? margins + line_height * static_cast<double>(groups) : 0);
  figure.caption +=
      fits.intervals == "none" ? ". " : fmt::format(", with its {}. ", interval_title(fits));
  for (std::vector<Entry>& entries : terms) {
    if (entries.size() < fewest_groups) continue;
    if (const Estimate& term = *entries.front().term; term.is_wald)
      figure.caption += fmt::format("That of {} is Wald's. ", term.name);
    figure.plots.push_back(plot_of(entries, key.pen));
    if (are_named) name_groups(entries, fits, figure.plots.back());
  }
  if (groups > most_groups)
    figure.caption += fmt::format("Thinned to at most {} groups, at even ranks. ", most_groups);
  if (has_more_terms) figure.caption += fmt::format("These are the first {} terms.", most_terms);
  return figure;
}

}  // namespace nestim
