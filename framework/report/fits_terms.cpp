#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/fits_terms.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_terms_across = 12;

std::optional<int> own_place(const Estimate& term) {
  if (term.fixed) return std::nullopt;
  const double half_width = (term.upper - term.lower) / 2;
  return last_place(half_width > 0 ? std::fmin(term.std_error, half_width) : term.std_error);
}

// A column reads best with the same decimals all the way down, so a term takes its column's
// unless that would hide its error or its value, or add a run of meaningless digits.
std::optional<int> place_in_column(const Estimate& term, std::optional<int> usual) {
  const std::optional<int> own = own_place(term);
  if (!usual || term.fixed) return own;
  if (own) return *own >= *usual - 1 && *own <= *usual + 2 ? usual : own;
  const double steps = std::abs(term.estimate) / std::pow(10.0, *usual);
  return steps >= 10 || steps == 0 ? usual : std::nullopt;
}

std::string interval_of(const Estimate& term, const Digits& digits) {
  const auto end = [&](double value) -> std::string {
    if (std::isnan(value)) return "not found";
    return std::isfinite(value) || value == term.estimate ? digits.end(value) : "none";
  };
  if (!term.has_interval) return "";
  return fmt::format("[{}, {}]{}", end(term.lower), end(term.upper), term.is_wald ? " Wald" : "");
}

const Estimate* find_term(const Fit& fit, std::string_view name) {
  for (const auto* terms : {&fit.parameters, &fit.derived})
    if (const auto found = std::ranges::find(*terms, name, &Estimate::name); found != terms->end())
      return &*found;
  return nullptr;
}

std::optional<int> median_place(FitRows fits, std::string_view name) {
  std::vector<int> places;
  for (const Fit* fit : fits)
    if (const Estimate* term = find_term(*fit, name))
      if (const auto place = own_place(*term)) places.push_back(*place);
  if (places.empty()) return std::nullopt;
  const auto middle = places.begin() + (std::ssize(places) - 1) / 2;
  std::ranges::nth_element(places, middle);
  return *middle;
}

}  // namespace

bool is_prediction(const Fit& fit, std::size_t index) {
  return index < fit.predictions.size() && !fit.predictions[index].columns.empty();
}

std::vector<const Estimate*> terms_of(const Fit& fit) {
  std::vector<const Estimate*> terms;
  terms.reserve(fit.parameters.size() + fit.derived.size());
  for (const Estimate& term : fit.parameters) terms.push_back(&term);
  for (std::size_t i = 0; i < fit.derived.size(); ++i)
    if (!is_prediction(fit, i)) terms.push_back(&fit.derived[i]);
  return terms;
}

void add_term_columns(TextTable& table, std::string_view interval_title) {
  table.add_column("parameter");
  add_figure_columns(table, interval_title);
}

void add_figure_columns(TextTable& table, std::string_view interval_title) {
  table.add_column("estimate", Align::point);
  table.add_column("std. error", Align::point);
  table.add_column(interval_title);
}

void add_term_cells(TextTable& table, const Estimate& term) {
  table.add(term.fixed ? term.name + " (fixed)" : term.name);
  add_figure_cells(table, term);
}

void add_figure_cells(TextTable& table, const Estimate& term) {
  std::optional<int> place = own_place(term);
  if (place) --*place;  // there is room for a third digit of the error
  const Digits digits(term.estimate, place);
  table.add(digits(term.estimate));
  table.add(term.fixed || std::isnan(term.std_error) ? "" : digits(term.std_error));
  table.add(interval_of(term, digits));
}

std::optional<TermsAcross> TermsAcross::of(FitRows fits) {
  TermsAcross across;
  for (const Fit* fit : fits)
    for (const Estimate* term : terms_of(*fit)) {
      if (std::ranges::count(across.terms_, term->name, &Term::name) > 0) continue;
      if (across.terms_.size() == most_terms_across) return std::nullopt;
      across.terms_.push_back({term->name, median_place(fits, term->name)});
    }
  return across;
}

bool TermsAcross::shows_error(const Estimate& term) const {
  return !term.fixed && !std::isnan(term.std_error) &&
         (errors_beside_intervals_ || !term.has_interval);
}

void TermsAcross::add_columns(TextTable& table) const {
  for (const Term& term : terms_) {
    table.add_column(term.name, Align::point);
    table.add_column("", Align::left, 1);
  }
}

void TermsAcross::add_cells(TextTable& table, const Fit& fit) const {
  const Estimate absent;
  for (const Term& column : terms_) {
    const Estimate* found = find_term(fit, column.name);
    const Estimate& term = found ? *found : absent;
    const Digits digits(term.estimate, place_in_column(term, column.usual_place));
    std::string beside = term.fixed ? "fixed" : "";
    if (shows_error(term)) beside = fmt::format("({})", digits(term.std_error));
    if (shows_error(term) && term.has_interval) beside += ' ';
    table.add(digits(term.estimate));
    table.add(beside + interval_of(term, digits));
  }
}

std::string TermsAcross::legend(FitRows fits, std::string_view interval_title) const {
  bool errors = false;
  bool intervals = false;
  for (const Fit* fit : fits)
    for (const Estimate* term : terms_of(*fit)) {
      errors = errors || shows_error(*term);
      intervals = intervals || term->has_interval;
    }
  std::vector<std::string> parts;
  if (errors) parts.emplace_back("(standard error)");
  if (intervals) parts.push_back(fmt::format("[{}]", interval_title));
  return parts.empty() ? "" : fmt::format("Each estimate has its {}.\n", list_in_words(parts));
}

}  // namespace nestim
