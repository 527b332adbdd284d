#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/totals.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A spreadsheet sums the values before it rounds them for the file.
constexpr double rounding = 1e-3;
constexpr double exact = 1e-9;
constexpr std::size_t longest_footer = 6;  // rows

bool is_summary_label(std::string_view cell) {
  static constexpr std::array<std::string_view, 11> words{
      "total",   "totals", "grand total", "subtotal", "sum",       "mean",
      "average", "median", "summe",       "gesamt",   "mittelwert"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == cell.size() && word[0] == (cell[0] | ' ') &&
           equal_ignoring_case(word, cell);
  });
}

// Also as a pivot table writes it: "All", "speed Total".
bool names_a_sum(std::string_view cell) {
  const std::string lowered = lower_case(cell);
  return is_summary_label(cell) || lowered.find("total") != std::string::npos || lowered == "all";
}

}  // namespace

inline bool TotalsWatch::is_sum(std::size_t at, double tolerance) const {
  bool has_number = false;
  for (const auto& [numbers, sum] : columns_) {
    if (std::abs((*numbers)[at] - sum) >= tolerance * std::abs(sum)) return false;
    has_number = has_number || !std::isnan((*numbers)[at]);
  }
  return has_number && summed_rows_ >= 2;
}

void TotalsWatch::see(std::span<const Record> batch, const Batch<bool>& is_kept) {
  if (rows_ == 0 && !batch.empty()) first_row_.assign(batch[0].cells.begin(), batch[0].cells.end());
  for (std::size_t at = 0; at < batch.size(); ++at) {
    const Record& row = batch[at];
    ++rows_;
    const auto label = std::ranges::find_if_not(row.cells, &std::string_view::empty);
    if (label != row.cells.end() && label->front() >= 'A' && is_summary_label(*label))
      see_label(row, *label, is_kept[at]);

    if (is_sum(at, rounding) && see_sum(row, at, is_kept[at])) {
      for (Column& column : columns_) column.sum = 0;
      summed_rows_ = 0;
      continue;
    }
    for (auto& [numbers, sum] : columns_)
      if (std::isfinite((*numbers)[at])) sum += (*numbers)[at];
    ++summed_rows_;
  }
}

// Small counts match a sum by chance, so something else must set the row apart from the first.
bool TotalsWatch::see_sum(const Record& row, std::size_t at, bool is_kept) {
  bool has_gap = false;
  for (std::size_t j = 0; j < std::min(row.cells.size(), first_row_.size()); ++j) {
    const std::string_view cell = row.cells[j];
    if (cell == first_row_[j]) continue;
    has_gap = has_gap || cell.empty();
    if (!names_a_sum(cell)) continue;
    if (!is_kept) return true;
    throw error(row.line,
                fmt::format("it has the label {} and the sum of the rows above", in_quotes(cell)));
  }
  // A gap among the numbers is a missing value or an open end.
  const auto is_gap = [=](const Column& column) { return std::isnan((*column.numbers)[at]); };
  if (!is_kept || std::ranges::any_of(columns_, is_gap)) return false;
  if (has_gap)
    unlabelled_ = {rows_, row.line};
  else if (summed_rows_ >= 3 && is_sum(at, exact))
    coincident_ = {rows_, row.line};
  return false;
}

// A word that also occurs above the footer is a level like any other.
void TotalsWatch::see_label(const Record& row, std::string_view label, bool is_kept) {
  const auto earlier = std::ranges::find(labelled_, label, &Suspect::label);
  if (earlier == labelled_.end())
    labelled_.push_back({rows_, is_kept ? row.line : 0, std::string(label)});
  else
    earlier->line = 0;
}

std::optional<std::string> TotalsWatch::finish() const {
  for (const Suspect& suspect : labelled_)
    if (suspect.line != 0 && suspect.row > 1 && suspect.row + longest_footer > rows_)
      throw error(suspect.line, "it has the label " + in_quotes(suspect.label));
  if (unlabelled_ && unlabelled_->row == rows_)
    throw error(unlabelled_->line, "it has an empty label and the sum of the rows above");
  if (coincident_ && coincident_->row == rows_)
    return place_of(source_, coincident_->line) +
           ": the last row equals the sum of the others; delete it if it is a total";
  return {};
}

Error TotalsWatch::error(std::size_t line, std::string_view evidence) const {
  return {place_of(source_, line), fmt::format("this looks like a row of totals: {}", evidence),
          "Delete it, start it with '# ', or leave it out with where in [data]."};
}

}  // namespace nestim
