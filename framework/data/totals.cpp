#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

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

bool is_apart(double number, double sum, double tolerance) {
  return std::abs(number - sum) >= tolerance * std::abs(sum);
}

}  // namespace

inline bool TotalsWatch::is_sum(std::size_t at, double tolerance) const {
  bool has_number = false;
  for (const auto& [numbers, sum] : columns_) {
    if (is_apart((*numbers)[at], sum, tolerance)) return false;
    has_number = has_number || !std::isnan((*numbers)[at]);
  }
  return has_number && summed_rows_ >= 2;
}

bool TotalsWatch::pass_over(std::size_t rows) {
  for (Column& column : columns_) {
    double sum = column.sum;
    bool is_near = false;
    for (const double number : std::span(*column.numbers).first(rows)) {
      is_near |= !is_apart(number, sum, rounding);
      if (std::isfinite(number)) sum += number;
    }
    if (is_near && &column == columns_.data()) return false;
    column.sum = sum;
  }
  summed_rows_ += rows;
  return true;
}

void TotalsWatch::see(std::span<const Record> batch, const Batch<bool>& is_kept) {
  if (rows_ == 0 && !batch.empty()) first_row_.assign(batch[0].cells.begin(), batch[0].cells.end());
  const std::size_t above = std::exchange(rows_, rows_ + batch.size());
  for (std::size_t at = 0; at < batch.size(); ++at) {
    auto label = batch[at].cells.begin();
    while (label->empty() && label + 1 != batch[at].cells.end()) ++label;
    if (!label->empty() && label->front() >= 'A' && is_summary_label(*label))
      see_label({above + at + 1, is_kept[at] ? batch[at].line : 0, std::string(*label)});
  }
  if (pass_over(batch.size())) return;

  for (std::size_t at = 0; at < batch.size(); ++at) {
    if (is_sum(at, rounding) && see_sum(batch[at], above, at, is_kept[at])) {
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
bool TotalsWatch::see_sum(const Record& row, std::size_t above, std::size_t at, bool is_kept) {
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
    unlabelled_ = {above + at + 1, row.line};
  else if (summed_rows_ >= 3 && is_sum(at, exact))
    coincident_ = {above + at + 1, row.line};
  return false;
}

// A word that also occurs above the footer is a level like any other.
void TotalsWatch::see_label(Suspect row) {
  const auto earlier = std::ranges::find(labelled_, row.label, &Suspect::label);
  if (earlier == labelled_.end())
    labelled_.push_back(std::move(row));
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
