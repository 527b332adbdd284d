#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_details.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// So that the table fits a screen.
constexpr std::size_t most_optima_shown = 20, most_parameters_shown = 8;

// What tells a fit from the others, and a colon; nothing if it is the only one.
std::string label_of(const Fits& fits, const Fit& fit) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < fits.by.size(); ++i)
    parts.push_back(fmt::format("{} = {}", fits.by[i], fit.group.at(i)));
  // The last fit has the last model and the last strategy.
  for (const auto name : {&Fit::model, &Fit::strategy})
    if (fits.fits.front().*name != fits.fits.back().*name) parts.push_back(fit.*name);
  return parts.empty() ? "" : fmt::format("{}: ", fmt::join(parts, ", "));
}

std::string account_of_starts(const Fit& fit) {
  const std::size_t found = optima_of(fit).size();
  std::size_t starts = 0;
  for (const LocalOptimum& end : fit.optima) starts += end.starts;
  std::string text = fmt::format("{} starts found {}.", starts,
                                 found == 0   ? "no optimum"
                                 : found == 1 ? "1 optimum"
                                              : fmt::format("{} distinct optima", found));
  std::vector<std::string> failures;
  for (const LocalOptimum& end : std::span(fit.optima).subspan(found))
    failures.push_back(fmt::format("{} {}", end.starts, name_of(end.status)));
  if (!failures.empty()) text += fmt::format(" Without one: {}.", list_in_words(failures));
  return text;
}

void write_optima_of(const Fit& fit, const Sink& sink) {
  const std::span optima = optima_of(fit);
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < fit.parameters.size(); ++i)
    if (!fit.parameters[i].fixed) shown.push_back(i);
  const bool is_cut = shown.size() > most_parameters_shown || optima.size() > most_optima_shown;
  shown.resize(std::min(shown.size(), most_parameters_shown));

  TextTable table;
  table.add_column("starts", Align::point);
  table.add_column("objective", Align::point);
  for (const std::size_t i : shown) table.add_column(fit.parameters[i].name, Align::point);
  table.add_column("status");
  for (const LocalOptimum& optimum : optima.first(std::min(optima.size(), most_optima_shown))) {
    table.add(std::to_string(optimum.starts));
    table.add(plain_number(optimum.objective));
    for (const std::size_t i : shown) table.add(plain_number(optimum.estimates.at(i)));
    table.add(name_of(optimum.status));
  }
  table.write(sink);
  if (is_cut) sink("These are the first. JSON has every optimum, with all its parameters.\n");
}

}  // namespace

void write_constraints(const Fits& fits, FitRows rows, const Sink& sink) {
  const FitColumns keys = key_columns(fits, rows);
  TextTable table;
  add_columns(table, keys);
  table.add_column("constraint");
  table.add_column("left - right", Align::point);
  table.add_column("active");
  table.add_column("multiplier", Align::point);
  for (const Fit* fit : rows) {
    // Without estimates there is no point at which to show them.
    if (std::ranges::all_of(fit->constraints, [](auto& each) { return std::isnan(each.value); }))
      continue;
    for (const ConstraintState& constraint : fit->constraints) {
      add_cells(table, keys, &constraint == fit->constraints.data() ? fit : nullptr);
      table.add(constraint.text);
      table.add(plain_number(constraint.value));
      const bool is_judged = is_optimum(fit->status);
      table.add(is_judged ? (constraint.active ? "yes" : "no") : "");
      table.add(is_judged ? plain_number(constraint.multiplier) : "");
    }
  }
  if (table.rows() == 0) return;
  sink("\n");
  table.write(sink);
}

void write_optima(const Fits& fits, const Sink& sink) {
  for (const Fit& fit : fits.fits) {
    if (fit.optima.empty()) continue;
    sink("\n" + paragraph(label_of(fits, fit) + account_of_starts(fit)));
    if (!optima_of(fit).empty()) write_optima_of(fit, sink);
  }
}

void write_explanations(const Fits& fits, const Sink& sink) {
  for (const Fit& fit : fits.fits) {
    if (fit.explanation.empty()) continue;
    const std::string label = label_of(fits, fit);
    sink("\n" + paragraph(label.empty() ? "The search:" : label + "the search"));
    for (const std::string_view line : split(fit.explanation, '\n')) sink(paragraph(line, "- "));
  }
}

}  // namespace nestim
