#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/totals.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A spreadsheet sums the values before it rounds them for the file.
constexpr double rounding = 1e-3;
constexpr double exact = 1e-9;
constexpr std::size_t longest_footer = 6;  // rows

bool is_near(double value, double sum, double tolerance) {
  return std::abs(value - sum) < tolerance * std::abs(sum);
}

bool names_a_sum(std::string_view cell) {
  const std::string lowered = lower_case(cell);
  return lowered.find("total") != std::string::npos || lowered.starts_with("sum") ||
         lowered.starts_with("gesamt") || lowered == "all";
}

bool is_summary_label(std::string_view cell) {
  static constexpr std::array<std::string_view, 11> words{
      "total",   "totals", "grand total", "subtotal", "sum",       "mean",
      "average", "median", "summe",       "gesamt",   "mittelwert"};
  if (cell.empty() || cell[0] < 'A') return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == cell.size() && word[0] == (cell[0] | ' ') &&
           equal_ignoring_case(word, cell);
  });
}

}  // namespace

void TotalsWatch::see(const Record& row, std::span<const double> numbers, bool is_kept) {
  if (rows_++ == 0) {
    sums_.resize(numbers.size());
    for (const std::string_view cell : row.cells) is_filled_at_first_.push_back(!cell.empty());
  }
  const auto label = std::ranges::find_if_not(row.cells, &std::string_view::empty);
  if (label != row.cells.end() && is_summary_label(*label)) see_label(row, *label, is_kept);

  bool has_sum = false;
  for (std::size_t j = 0; j < sums_.size(); ++j)
    has_sum = has_sum || is_near(numbers[j], sums_[j], rounding);
  if (has_sum && summed_rows_ >= 2) {
    if (const auto word = std::ranges::find_if(row.cells, names_a_sum); word != row.cells.end()) {
      if (is_kept)
        throw error(row.line, fmt::format("it has the label {} and the sum of the rows above",
                                          in_quotes(*word)));
      std::ranges::fill(sums_, 0);
      summed_rows_ = 0;
      return;
    }
    if (is_kept) see_sum(row, numbers);
  }
  for (std::size_t j = 0; j < sums_.size(); ++j)
    if (std::isfinite(numbers[j])) sums_[j] += numbers[j];
  ++summed_rows_;
}

// Small counts match a sum by chance, so without a word for it more evidence is needed.
void TotalsWatch::see_sum(const Record& row, std::span<const double> numbers) {
  bool is_exact = true;
  for (std::size_t j = 0; j < sums_.size(); ++j) {
    if (std::isnan(numbers[j])) continue;
    if (!is_near(numbers[j], sums_[j], rounding)) return;
    is_exact = is_exact && is_near(numbers[j], sums_[j], exact);
  }
  bool has_gap = false;
  for (std::size_t j = 0; j < std::min(row.cells.size(), is_filled_at_first_.size()); ++j)
    has_gap = has_gap || (is_filled_at_first_[j] && row.cells[j].empty());
  if (has_gap)
    unlabelled_ = {rows_, row.line};
  else if (is_exact && summed_rows_ >= 3)
    coincident_ = {rows_, row.line};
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
