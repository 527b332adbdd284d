#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/fits_effects.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/fits_heading.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/result/outline.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

struct RowCounts {
  Units units;
  std::size_t dropped = 0;
};

// The fits of a group all saw the same rows, so the first speaks for them.
RowCounts row_counts_of(const Fits& fits) {
  RowCounts counts;
  const Fit* previous = nullptr;
  for (const Fit& fit : fits.fits) {
    if (previous && previous->group == fit.group) continue;
    previous = &fit;
    counts.units.exact += fit.units.exact;
    counts.units.rounded += fit.units.rounded;
    counts.units.right_censored += fit.units.right_censored;
    counts.units.left_censored += fit.units.left_censored;
    counts.units.interval_censored += fit.units.interval_censored;
    counts.dropped += fit.dropped;
  }
  return counts;
}

std::string title(const Fits& fits, const Outline& outline, std::size_t models) {
  std::vector<std::string> responses;
  for (const ModelOutline& model : outline.models)
    if (!model.response.empty()) add_once(responses, model.response);
  const std::string response = responses.empty() ? fits.response : list_in_words(responses);
  const Fit& first = fits.fits.front();
  std::string text = models > 1 ? fmt::format("{} models", models) : first.model;
  const bool names_response = text.find('~') != std::string::npos || response.empty();
  text += fmt::format(" fitted to {}{}", names_response ? "" : response + " in ", fits.source);
  if (!fits.by.empty()) text += ", by " + list_in_words(fits.by);
  return paragraph(text);
}

std::string title_of_objective(const Fits& fits) {
  const std::string& name = fits.fits.front().model;
  if (name == "residuals") return "Objective: the sum of the squared residuals";
  return "Objective: " + (name == "minimize" ? "the sum of the terms" : name);
}

// None if the models differ in them: each then lists its own, with their estimates.
std::vector<std::string> common_parameters(const Fits& fits) {
  std::vector<std::string> names;
  for (const Fit& fit : fits.fits) {
    if (fit.group != fits.fits.front().group) break;
    if (names.empty())
      for (const Estimate& parameter : fit.parameters) names.push_back(parameter.name);
    if (!std::ranges::equal(names, fit.parameters, {}, {}, &Estimate::name)) return {};
  }
  return names;
}

std::string roles_of_names(const Fits& fits, const Outline& outline) {
  std::vector<std::string> predictors = fits.predictors;
  for (const ModelOutline& model : outline.models)
    for (const std::string& name : model.predictors) add_once(predictors, name);
  if (predictors.empty()) return "";
  const std::vector<std::string> names = common_parameters(fits);
  std::string text = fmt::format("Columns: {}.", list_in_words(predictors));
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

std::string settings_of_model(const ModelOutline& model) {
  return fmt::format("{}", fmt::join(model.settings, "; "));
}

// The title has named its formula or, without one, its family.
std::string model_in_words(const ModelOutline& model) {
  std::vector<std::string> sentences;
  if (!model.family.empty() && model.family != model.name)
    sentences.push_back(fmt::format("Family: {}.", model.family));
  if (!model.formula.empty() && model.formula != model.name)
    sentences.push_back(fmt::format("Formula: {}.", model.formula));
  if (!model.link.empty()) sentences.push_back(fmt::format("Link: {}.", model.link));
  if (!model.described.empty())
    sentences.push_back(fmt::format("The formula gives {}.", model.described));
  if (!model.settings.empty())
    sentences.push_back(fmt::format("Settings: {}.", settings_of_model(model)));
  if (!model.random.empty()) sentences.push_back(fmt::format("Random: {}.", model.random));
  return sentences.empty() ? "" : paragraph(fmt::format("{}", fmt::join(sentences, " ")));
}

// Nothing if their names say it all.
void write_table_of_models(const std::vector<ModelOutline>& models, const Sink& sink) {
  const auto is_its_family = [](const ModelOutline& model) { return model.name == model.family; };
  const bool are_families = std::ranges::all_of(models, is_its_family);
  const auto is_bare = [](const ModelOutline& model) {
    return model.formula.empty() && model.settings.empty() && model.random.empty();
  };
  if (are_families && std::ranges::all_of(models, is_bare)) return;
  TextTable table;
  table.align_long_cells();
  for (const char* name :
       {"model", "family", "formula", "link", "formula gives", "settings", "random"})
    table.add_column(name);
  for (const ModelOutline& model : models) {
    table.add(model.name);
    table.add(are_families ? "" : model.family);
    table.add(model.formula);
    table.add(model.link);
    table.add(model.described);
    table.add(settings_of_model(model));
    table.add(model.random);
  }
  sink("\n");
  table.write(sink);
}

std::string censoring_in_words(const DataPlan& data) {
  if (data.interval)
    return fmt::format("each value lies between {} and {}", data.interval->first,
                       data.interval->second);
  if (!data.event) return "";
  const EventPlan& event = *data.event;
  return event.condition.empty()
             ? fmt::format("on the right, unless {} is {}", event.column, event.observed)
             : fmt::format("on the right, unless {}", event.condition);
}

std::string truncation_in_words(const DataPlan& data) {
  const auto end = [](const std::optional<double>& number, const std::string& column) {
    return number ? fmt::format("{}", *number) : column;
  };
  const std::string lower = end(data.truncate_lower, data.truncate_lower_column);
  const std::string upper = end(data.truncate_upper, data.truncate_upper_column);
  std::vector<std::string> sides;
  if (!lower.empty()) sides.push_back("below " + lower);
  if (!upper.empty()) sides.push_back("above " + upper);
  return sides.empty() ? "" : "no value could be recorded " + list_in_words(sides, "or");
}

std::string at_in_words(const Entries<AtPlan>& at) {
  std::vector<std::string> settings;
  for (const auto& [name, given] : at) {
    std::vector<std::string> values;
    values.reserve(given.values.size());
    for (const auto& value : given.values)
      values.push_back(std::visit([](const auto& held) { return fmt::format("{}", held); }, value));
    settings.push_back(fmt::format("{} = {}", name, list_in_words(values)));
  }
  return fmt::format("{}", fmt::join(settings, "; "));
}

// Nothing for empty words.
std::string line_on(std::string_view label, const std::string& words) {
  return words.empty() ? "" : paragraph(fmt::format("{}: {}.", label, words));
}

std::string recording_in_words(const DataPlan& data) {
  std::string text = line_on("Censoring", censoring_in_words(data)) +
                     line_on("Truncation", truncation_in_words(data)) +
                     line_on("Known sd", data.sigma);
  if (data.resolution) text += line_on("Rounding", fmt::format("to steps of {}", *data.resolution));
  if (data.choice)
    text += line_on("Choice",
                    fmt::format("upper where {} is {}", data.choice->column, data.choice->upper));
  return text;
}

}  // namespace

std::string outline_in_words(const Outline& outline) {
  return model_in_words(outline.models.front()) + recording_in_words(outline.data) +
         line_on("At", at_in_words(outline.at));
}

void write_heading(const Fits& fits, std::size_t models, const Sink& sink) {
  if (fits.is_objective) return sink(paragraph(title_of_objective(fits)));
  const Outline unknown;
  const Outline& outline = fits.outline ? *fits.outline : unknown;
  const RowCounts counts = row_counts_of(fits);
  sink(title(fits, outline, models));
  if (outline.models.size() == 1) sink(model_in_words(outline.models.front()));
  sink(line_on("Integration", integration_in_words(fits)) + roles_of_names(fits, outline) +
       recording_in_words(outline.data) + kinds_of_units(counts.units) +
       rows_left_out(fits, counts.dropped) + line_on("At", at_in_words(outline.at)) +
       line_on("Derived", outline.derived_for));
  if (outline.models.size() > 1) write_table_of_models(outline.models, sink);
}

}  // namespace nestim
