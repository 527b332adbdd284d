#include <utility>

#include <fmt/format.h>

#include <nestim/report/fits.hpp>
#include <nestim/report/fits_effects.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/fits_predictions.hpp>
#include <nestim/report/fits_tests.hpp>
#include <nestim/report/writers/csv_writer.hpp>

namespace nestim {

namespace {

// The columns that say where in the grid of `at` a term stands; none without lists.
class GridCells {
 public:
  explicit GridCells(const Fits& fits) {
    std::vector<const Fit*> rows;
    for (const Fit& fit : fits.fits)
      if (!fit.predictions.empty()) rows.push_back(&fit);
    columns_ = grid_columns(rows);
    if (!rows.empty()) titles_.emplace_back("quantity");
    for (const std::string& column : columns_) titles_.push_back("at_" + column);
  }

  const std::vector<std::string>& titles() const { return titles_; }

  void write(const Fit& fit, const Estimate& term, CsvWriter& csv) const {
    if (titles_.empty()) return;
    const auto index = static_cast<std::size_t>(
        std::ranges::find(fit.derived, &term, [](const Estimate& each) { return &each; }) -
        fit.derived.begin());
    const Prediction none;
    const Prediction& place = index < fit.predictions.size() ? fit.predictions[index] : none;
    csv.text(place.quantity);
    for (const std::string& column : columns_) csv.text(value_in(place, column));
  }

 private:
  std::vector<std::string> columns_, titles_;
};

void write_rows_of_fits(const Fits& fits, bool has_header, const Sink& sink) {
  std::vector<std::string_view> names{"model", "strategy", "status", "term"};
  const auto add_names = [&](const auto& figures) {
    for (const NamedNumber& figure : figures) names.push_back(figure.name);
  };
  add_names(figures_of(Estimate()));
  add_names(figures_of(Fit()));
  add_names(figures_of(Units()));
  names.insert(names.end(), {"term_kind", "message", "not_found"});
  const bool has_constraints =
      std::ranges::any_of(fits.fits, [](const Fit& fit) { return !fit.constraints.empty(); });
  const bool has_explanations = !fits.fits.empty() && !fits.fits.front().explanation.empty();
  if (has_constraints) names.insert(names.end(), {"active", "multiplier"});
  if (has_explanations) names.emplace_back("explanation");
  const GridCells grid(fits);
  names.insert(names.end(), grid.titles().begin(), grid.titles().end());
  const TestColumns test_columns(fits);
  names.insert(names.end(), test_columns.titles().begin(), test_columns.titles().end());
  const bool has_jacobians =
      std::ranges::any_of(fits.fits, [](const Fit& fit) { return fit.log_jacobian != 0; });
  if (has_jacobians) names.emplace_back("log_jacobian");
  const EffectColumns effect_columns(fits);
  names.insert(names.end(), effect_columns.titles().begin(), effect_columns.titles().end());
  CsvWriter csv(sink);
  if (has_header) csv.header(fits.by, names);

  CsvWriter before(sink);
  CsvWriter after(sink);
  for (const Fit& fit : fits.fits) {
    for (const std::string& label : fit.group) before.text(label);
    before.text(fit.model).text(fit.strategy).text(name_of(fit.status));
    after.figures(figures_of(fit, !fits.is_objective));
    after.figures(figures_of(fit.units, !fits.is_objective));
    const auto write_row = [&](const Estimate& term, std::string_view kind,
                               std::optional<bool> active = {}, double multiplier = not_a_number,
                               const EffectCells& effect = {}) {
      csv.cells_of(before).text(term.name);
      csv.figures(figures_of(term));
      csv.cells_of(after).text(kind).text(fit.message).text(ends_not_found(term));
      if (has_constraints) csv.truth(active).number(multiplier);
      if (has_explanations) csv.text(fit.explanation);
      grid.write(fit, term, csv);
      test_columns.write(fit, csv);
      if (has_jacobians) csv.number(fit.log_jacobian);
      effect_columns.write(fit, term, effect, csv);
      csv.end_row();
    };
    if (fit.parameters.empty()) write_row({}, "");
    for (const Estimate& term : fit.parameters) write_row(term, term.fixed ? "fixed" : "parameter");
    for (const Estimate& term : fit.derived) write_row(term, "derived");
    for (const auto& [text, value, active, multiplier] : fit.constraints)
      write_row({text, value}, "constraint", active, multiplier);
    each_effect(fit, [&](const Estimate& term, const EffectCells& cells) {
      write_row(term, "effect", {}, not_a_number, cells);
    });
    before.drop_row();
    after.drop_row();
  }
}

}  // namespace

PartWriter csv_in_parts(const Sink& sink) {
  return [sink, is_first = true](const Fits& part, bool /*is_last*/) mutable {
    write_rows_of_fits(part, std::exchange(is_first, false), sink);
  };
}

void write_fits_csv(const Fits& fits, const Sink& sink) { write_rows_of_fits(fits, true, sink); }

}  // namespace nestim
