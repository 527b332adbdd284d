// What the tables of `fit` show of each fit beside its terms.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <nestim/report/fits_prose.hpp>
#include <nestim/report/fits_terms.hpp>
#include <nestim/report/writers/text_table.hpp>

namespace nestim {

struct FitColumn {
  std::string title;
  Align align;
  std::function<std::string(const Fit&)> cell;
};

using FitColumns = std::vector<FitColumn>;

FitColumns operator+(FitColumns left, const FitColumns& right);

void add_columns(TextTable& table, const FitColumns& columns);
// Empty cells where `fit` is null.
void add_cells(TextTable& table, const FitColumns& columns, const Fit* fit);

// Each of these leaves out the columns that would say nothing about `rows`.

// The group and the strategy.
FitColumns key_columns(const Fits& fits, FitRows rows);
// The units used, censored and dropped.
FitColumns size_columns(FitRows rows);
// The log-likelihood, the residual sum of squares and so on: all, or the few that fit in a row.
enum class Detail { brief, full };
FitColumns figure_columns(const Fits& fits, FitRows rows, Detail detail);
// In place of both, for an objective without data.
FitColumns objective_columns(FitRows rows);
inline bool has_jacobian(const Fit* fit) { return fit->rank > 0 && fit->log_jacobian != 0; }
FitColumns ranking_columns(FitRows rows);
// The status and the number of its note.
FitColumns status_columns(FitRows rows, Notes& notes);

}  // namespace nestim
