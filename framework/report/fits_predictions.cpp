#include <algorithm>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_predictions.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {

std::vector<std::string> grid_columns(FitRows rows) {
  std::vector<std::string> columns;
  for (const Fit* fit : rows)
    for (const Prediction& place : fit->predictions)
      for (const std::string& column : place.columns) add_once(columns, column);
  return columns;
}

std::string_view value_in(const Prediction& place, std::string_view column) {
  for (std::size_t i = 0; i < place.columns.size(); ++i)
    if (place.columns[i] == column) return place.values[i];
  return {};
}

// If only some are, each of them says so.
static bool are_all_predictions_wald(FitRows rows) {
  bool is_any = false;
  for (const Fit* fit : rows) {
    for (std::size_t i = 0; i < fit->derived.size(); ++i) {
      if (!is_prediction(*fit, i) || !fit->derived[i].has_interval) continue;
      if (!fit->derived[i].is_wald) return false;
      is_any = true;
    }
  }
  return is_any;
}

void write_predictions(const Fits& fits, FitRows rows, const Sink& sink) {
  const std::vector<std::string> columns = grid_columns(rows);
  const FitColumns keys = key_columns(fits, rows);
  TextTable table;
  add_columns(table, keys);
  table.add_column("prediction");
  for (const std::string& column : columns) table.add_column(column, Align::right);
  const bool are_wald = are_all_predictions_wald(rows);
  add_figure_columns(table, interval_title(fits, are_wald));
  for (const Fit* fit : rows) {
    if (fit->status == Status::refused) continue;
    const Prediction* last = nullptr;
    for (std::size_t i = 0; i < fit->derived.size(); ++i) {
      if (!is_prediction(*fit, i)) continue;
      const Prediction& place = fit->predictions[i];
      add_cells(table, keys, last ? nullptr : fit);
      table.add(last && last->quantity == place.quantity ? "" : place.quantity);
      for (const std::string& column : columns) table.add(value_in(place, column));
      Estimate term = fit->derived[i];
      term.is_wald &= !are_wald;
      add_figure_cells(table, term);
      last = &place;
    }
  }
  if (table.rows() == 0) return;
  sink("\n");
  table.write(sink);
}

}  // namespace nestim
