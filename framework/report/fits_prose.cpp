#include <algorithm>
#include <array>
#include <unordered_set>

#include <fmt/core.h>

#include <nestim/report/fits_figures.hpp>
#include <nestim/report/fits_prose.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

struct Totals {
  Units units;
  std::size_t dropped = 0;
};

// The fits of a group all saw the same rows, so the first speaks for them.
Totals totals_of(const Fits& fits) {
  Totals totals;
  const Fit* previous = nullptr;
  for (const Fit& fit : fits.fits) {
    if (previous && previous->group == fit.group) continue;
    previous = &fit;
    totals.units.exact += fit.units.exact;
    totals.units.rounded += fit.units.rounded;
    totals.units.right_censored += fit.units.right_censored;
    totals.units.left_censored += fit.units.left_censored;
    totals.units.interval_censored += fit.units.interval_censored;
    totals.dropped += fit.dropped;
  }
  return totals;
}

std::string title(const Fits& fits, std::size_t models) {
  const Fit& first = fits.fits.front();
  std::string text = models > 1 ? fmt::format("{} models", models) : first.model;
  const bool names_response = text.find('~') != std::string::npos || fits.response.empty();
  text += fmt::format(" fitted to {}{}", names_response ? "" : fits.response + " in ", fits.source);
  if (!fits.by.empty()) text += ", by " + list_in_words(fits.by);
  return paragraph(text);
}

std::string title_of_objective(const Fits& fits) {
  const std::string& name = fits.fits.front().model;
  if (name == "residuals") return "Objective: the sum of the squared residuals";
  return "Objective: " + (name == "minimize" ? "the sum of the terms" : name);
}

std::string roles_of_names(const Fits& fits) {
  if (fits.predictors.empty()) return "";
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const Fit& fit : fits.fits) {
    if (fit.group != fits.fits.front().group) break;
    for (const Estimate& parameter : fit.parameters)
      if (seen.insert(parameter.name).second) names.push_back(parameter.name);
  }
  std::string text = fmt::format("Columns: {}.", list_in_words(fits.predictors));
  if (!names.empty()) text += fmt::format(" Parameters: {}.", list_in_words(names));
  return paragraph(text);
}

std::string kinds_of_units(const Units& units) {
  if (units.exact == units.total()) return "";
  std::vector<std::string> kinds;
  for (const NamedNumber& kind : figures_of(units)) {
    std::string name(kind.name);
    std::ranges::replace(name, '_', '-');
    if (kind.value > 0) kinds.push_back(fmt::format("{:.15g} {}", kind.value, name));
  }
  return paragraph(fmt::format("{:.15g} units: {}.", units.total(), list_in_words(kinds)));
}

std::string rows_left_out(const Fits& fits, std::size_t dropped) {
  std::vector<std::string> causes;
  const auto add = [&](std::size_t rows, std::string_view cause) {
    if (rows > 0) causes.push_back(fmt::format("{} {}", count_of(rows, "row"), cause));
  };
  add(fits.filtered_out, "by the filter");
  add(dropped, "for a missing value");
  add(fits.ungrouped, "for a missing group label");
  return causes.empty() ? "" : paragraph(fmt::format("Left out: {}.", list_in_words(causes)));
}

}  // namespace

std::string_view meaning_of(Status status) {
  constexpr std::array<std::string_view, status_names.size()> meanings{
      "the slope and curvature at these estimates confirm an optimum",
      "an optimum, with a parameter on the edge of its range",
      "the fit can always be improved, so no best estimate exists",
      "the data cannot tell some parameters apart",
      "the search stopped short of an optimum, so do not use the estimates",
      "these data cannot be fitted"};
  return meanings[static_cast<std::size_t>(status)];
}

std::string_view meaning_of(const Fit& fit, const Fits& fits) {
  using enum Status;
  if (fit.status == at_bound && !fit.constraints.empty())
    return "an optimum, held by a constraint or a bound";
  if (!fits.is_objective) return meaning_of(fit.status);
  switch (fit.status) {
    case converged:
      return "this is a local minimum, as no point nearby is lower";
    case unbounded:
      return "the objective can always be lowered, so it has no minimum";
    case not_identified:
      return "the minimum is not one point, but a ridge of them";
    case refused:
      return "this problem cannot be searched";
    default:
      return meaning_of(fit.status);
  }
}

std::string interval_title(const Fits& fits) {
  return fmt::format("{:.10g}% {} interval", 100 * fits.level,
                     fits.intervals == "wald" ? "Wald" : fits.intervals);
}

std::string introduction(const Fits& fits, std::size_t models) {
  if (fits.is_objective) return paragraph(title_of_objective(fits));
  const Totals totals = totals_of(fits);
  return title(fits, models) + roles_of_names(fits) + kinds_of_units(totals.units) +
         rows_left_out(fits, totals.dropped);
}

std::string status_summary(const Fits& fits) {
  std::vector<std::string> counts;
  std::string meanings;
  for (std::size_t i = 0; i < status_names.size(); ++i) {
    const auto status = static_cast<Status>(i);
    const auto count = std::ranges::count(fits.fits, status, &Fit::status);
    if (count == 0) continue;
    counts.push_back(fmt::format("{} {}", count, name_of(status)));
    if (status != Status::converged)
      meanings +=
          fmt::format("  {}: {}.\n", name_of(status),
                      meaning_of(*std::ranges::find(fits.fits, status, &Fit::status), fits));
  }
  if (meanings.empty()) return fmt::format("All {} fits converged.\n", fits.fits.size());
  return paragraph(fmt::format("{} fits: {}.", fits.fits.size(), list_in_words(counts))) + meanings;
}

std::string Notes::mark(std::string_view message) {
  if (message.empty()) return "";
  const auto [entry, is_new] = numbers_.emplace(message, messages_.size() + 1);
  if (is_new) messages_.push_back(message);
  return fmt::format("[{}]", entry->second);
}

void Notes::write(const Sink& sink) const {
  if (!messages_.empty()) sink("\n");
  for (std::size_t i = 0; i < messages_.size(); ++i)
    sink(paragraph(messages_[i], fmt::format("[{}] ", i + 1)));
}

}  // namespace nestim
