#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <nestim/report/fits.hpp>
#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_details.hpp>
#include <nestim/report/fits_effects.hpp>
#include <nestim/report/fits_heading.hpp>
#include <nestim/report/fits_predictions.hpp>
#include <nestim/report/fits_ranking.hpp>
#include <nestim/report/fits_summary.hpp>
#include <nestim/report/fits_tests.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

constexpr std::size_t widest_table = 120;
constexpr std::size_t rows_to_try_a_layout = 200;

using Rows = std::vector<const Fit*>;

// The rows that share a model, or a strategy, in order of first appearance.
std::vector<Rows> split_by(FitRows rows, std::string Fit::*name) {
  std::vector<Rows> parts;
  std::map<std::string_view, std::size_t> numbers;
  for (const Fit* fit : rows) {
    const auto [entry, is_new] = numbers.emplace(fit->*name, parts.size());
    if (is_new) parts.emplace_back();
    parts[entry->second].push_back(fit);
  }
  return parts;
}

class FitsTable {
 public:
  FitsTable(const Fits& fits, const Sink& sink) : fits_(fits), sink_(sink) {}

  void write() {
    Rows all;
    for (const Fit& fit : fits_.fits) all.push_back(&fit);
    const std::vector<Rows> models = split_by(all, &Fit::model);
    write_heading(fits_, models.size(), sink_);
    if (all.size() == 1) return write_single(all);

    if (models.size() > 1) write_rankings(fits_, notes_, sink_);
    for (const Rows& rows : models) {
      sink_(models.size() > 1 ? "\n" + paragraph(rows.front()->model) : "\n");
      write_estimates(rows);
      write_predictions(fits_, rows, sink_);
      write_constraints(fits_, rows, sink_);
      write_effects(fits_, rows, sink_);
    }
    write_summary(fits_, sink_);
    write_tests(fits_, notes_, sink_);
    notes_.write(sink_);
    sink_("\n" + status_summary(fits_));
  }

 private:
  FitColumns leading_columns(FitRows rows) const {
    return key_columns(fits_, rows) + (fits_.is_objective ? FitColumns() : size_columns(rows));
  }

  FitColumns figures_for(FitRows rows, Detail detail) const {
    return fits_.is_objective ? objective_columns(rows) : figure_columns(fits_, rows, detail);
  }

  void write_single(FitRows rows) {
    const Fit& fit = *rows.front();
    TextTable terms;
    add_term_columns(terms, interval_title(fits_));
    for (const Estimate* term : terms_of(fit)) add_term_cells(terms, *term);
    if (std::ranges::any_of(fit.parameters,
                            [](auto& term) { return !std::isnan(term.estimate); })) {
      sink_("\n");
      terms.write(sink_);
    }
    write_predictions(fits_, rows, sink_);
    write_constraints(fits_, rows, sink_);
    write_effects(fits_, rows, sink_);

    TextTable figures;
    figures.add_column("");
    figures.add_column("", Align::point);
    for (const FitColumn& column : leading_columns(rows) + figures_for(rows, Detail::full)) {
      figures.add(column.title);
      figures.add(column.cell(fit));
    }
    sink_("\n");
    figures.write(sink_);
    write_tests(fits_, notes_, sink_);
    notes_.write(sink_);
    sink_(fmt::format("\n{}: {}.\n", name_of(fit.status), meaning_of(fit, fits_)));
    if (!fit.message.empty()) sink_(paragraph(fit.message, "  "));
  }

  // A row for each fit if that is narrow enough, and otherwise a row for each term.
  void write_estimates(FitRows rows) {
    const FitColumns before = leading_columns(rows);
    const FitColumns after = figures_for(rows, Detail::brief) + status_columns(rows, notes_);
    const FitRows trial = rows.first(std::min(rows.size(), rows_to_try_a_layout));
    std::optional<TermsAcross> terms = rows.size() > 1 ? TermsAcross::of(rows) : std::nullopt;
    const auto too_wide = [&] {
      return across(trial, before, *terms, after).width() > widest_table;
    };
    if (terms && too_wide()) terms->prefer_intervals();
    if (!terms || too_wide()) return down(rows, before, after).write(sink_);
    across(rows, before, *terms, after).write(sink_);
    const std::string legend = terms->legend(rows, interval_title(fits_));
    if (std::exchange(last_legend_, legend) != legend) sink_(legend);
  }

  static TextTable across(FitRows rows, const FitColumns& before, const TermsAcross& terms,
                          const FitColumns& after) {
    TextTable table;
    add_columns(table, before);
    terms.add_columns(table);
    add_columns(table, after);
    for (const Fit* fit : rows) {
      add_cells(table, before, fit);
      terms.add_cells(table, *fit);
      add_cells(table, after, fit);
    }
    return table;
  }

  TextTable down(FitRows rows, const FitColumns& before, const FitColumns& after) const {
    TextTable table;
    add_columns(table, before);
    add_term_columns(table, interval_title(fits_));
    add_columns(table, after);
    const Estimate absent;
    for (const Fit* fit : rows) {
      std::vector<const Estimate*> terms = terms_of(*fit);
      if (terms.empty()) terms.push_back(&absent);
      for (const Estimate* term : terms) {
        const Fit* once = term == terms.front() ? fit : nullptr;
        add_cells(table, before, once);
        add_term_cells(table, *term);
        add_cells(table, after, once);
      }
    }
    return table;
  }

  const Fits& fits_;
  const Sink& sink_;
  Notes notes_;
  std::string last_legend_;
};

}  // namespace

void write_fits_table(const Fits& fits, const Sink& sink) {
  if (fits.fits.empty()) return sink("There is nothing to fit.\n");
  FitsTable(fits, sink).write();
  write_optima(fits, sink);
  write_explanations(fits, sink);
}

}  // namespace nestim
