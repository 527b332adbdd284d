#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/sample.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_rows = 200;

bool is_text(std::string_view cell) { return !is_number(cell) && !is_missing_number(cell); }

// A mistyped first value, such as 12x, must not pass for the name of a lone column.
bool starts_like_number(std::string_view cell) { return cell.find_first_of("0123456789+-.,") == 0; }

}  // namespace

FileSample::FileSample(const Input& input, char separator, bool starts_at_header)
    : separator_(separator), splitter_(separator) {
  splitter_.start(input.window(), input.first_line(), true);
  for (Record record; rows_.size() < most_rows && splitter_.next(record);) {
    if (record.is_comment() && comments_.size() < most_rows) comments_.push_back(record);
    if (!record.is_comment() && !record.is_blank()) rows_.push_back(record);
  }
  find_body();
  if (agreeing_ == 0) return;
  while (rows_.size() > first_typical_ + 1 && shape().excludes(rows_.back())) rows_.pop_back();
  find_header(starts_at_header);
  if (!header_) find_commented_header();
}

std::span<const Record> FileSample::body() const {
  const std::size_t header_line = header_ ? header_->line : 0;
  return {std::ranges::upper_bound(rows_, header_line, {}, &Record::line), rows_.end()};
}

RowShape FileSample::shape() const {
  RowShape shape{separator_, is_numeric_};
  shape.is_numeric.resize(filled_width_);
  return shape;
}

void FileSample::find_body() {
  // Squaring the share of numbers keeps prose that has some from outvoting a short table.
  std::map<std::size_t, double, std::greater<>> votes;
  std::vector<const Record*> with_numbers;
  for (const Record& row : rows_) {
    const double share = static_cast<double>(std::ranges::count_if(row.cells, is_number)) /
                         static_cast<double>(row.cells.size());
    if (share == 0) continue;
    votes[row.cells.size()] += share * share;
    with_numbers.push_back(&row);
  }
  if (votes.empty()) return;
  width_ = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;

  std::vector<int> lead_of_numbers(width_);
  for (const Record* row : with_numbers) {
    if (row->cells.size() != width_) continue;
    ++agreeing_;
    filled_width_ = std::max(filled_width_, row->filled());
    for (std::size_t j = 0; j < width_; ++j)
      lead_of_numbers[j] += is_number(row->cells[j]) ? 2 : -is_text(row->cells[j]);
  }
  for (const int lead : lead_of_numbers) is_numeric_.push_back(lead > 0);
  first_typical_ = std::ranges::find_if(rows_, [&](const Record& row) { return is_typical(row); }) -
                   rows_.begin();
}

bool FileSample::is_typical(const Record& row) const {
  if (row.cells.size() != width_) return false;
  bool has_number = false;
  for (std::size_t j = 0; j < width_; ++j) {
    if (!is_numeric_[j]) continue;
    if (is_text(row.cells[j])) return false;
    has_number = has_number || is_number(row.cells[j]);
  }
  return has_number;
}

// How many columns of numbers the row would name; 0 if it cannot be the header.
std::size_t FileSample::header_score(const Record& row) const {
  const std::size_t size = row.cells.size();
  const bool fits = size == width_ || (size >= filled_width_ && row.filled() <= width_);
  if (!fits || (filled_width_ > 1 ? row.filled() == 1 : starts_like_number(row.cells[0]))) return 0;
  std::size_t score = 0;
  for (std::size_t j = 0; j < filled_width_; ++j) score += is_numeric_[j] && is_text(row.cells[j]);
  return score;
}

// Of two rows that could each be the header the upper one is, so that a row of units or a faulty
// first row is met and reported, unless the upper one reads as prose or stands apart.
bool FileSample::is_title_above(const Record& upper, const Record& lower) const {
  const auto is_prose = [&](const Record& row) {
    if (row.cells[0].ends_with(':')) return true;
    if (filled_width_ == 1) return row.cells[0].find(' ') != std::string_view::npos;
    return separator_ != ' ' &&
           row.text.find(std::string{separator_, ' '}) != std::string_view::npos;
  };
  const auto has_blank_between = [](const Record& from, const Record& to) {
    return to.line - from.line > static_cast<std::size_t>(&to - &from);
  };
  const bool stands_apart = has_blank_between(upper, lower) && &lower != &rows_.back() &&
                            !has_blank_between(lower, (&lower)[1]);
  // A row that groups the columns leaves gaps above some of their names.
  const auto has_gaps = [&](const Record& row) {
    return std::any_of(row.cells.begin() + 1,
                       row.cells.begin() + static_cast<std::ptrdiff_t>(filled_width_),
                       [](std::string_view cell) { return cell.empty(); });
  };
  const auto only_upper = [&](const auto& test) { return test(upper) && !test(lower); };
  const bool has_units = lower.cells[lower.filled() - 1].find_first_of("([") == 0;
  return !has_units && (only_upper(is_prose) || stands_apart || only_upper(has_gaps));
}

void FileSample::find_header(bool starts_at_header) {
  const Record* best = nullptr;
  std::size_t best_score = 0;
  const std::size_t end = starts_at_header ? 1 : first_typical_;
  for (std::size_t i = 0; i < end; ++i) {
    Record& row = rows_[i];
    // NIST writes "Data:  y  x".
    if (separator_ == ' ' && row.cells.size() == width_ + 1 && row.cells[0].ends_with(':') &&
        std::ranges::all_of(row.cells, is_text)) {
      row.cells.erase(row.cells.begin());
      best_score = 0;
    }
    const std::size_t score = header_score(row);
    if (score > best_score || (score > 0 && score == best_score && is_title_above(*best, row))) {
      best = &row;
      best_score = score;
    }
  }
  // Names such as 2019 look like data, so only `skip` can point to them.
  if (!best && starts_at_header && rows_[0].cells.size() == width_ &&
      std::ranges::any_of(rows_[0].cells, is_text))
    best = rows_.data();
  if (!best && end > 0 && rows_[end - 1].cells.size() + 1 == width_ &&
      std::ranges::any_of(rows_[end - 1].cells, is_text) && starts_with_row_names(end)) {
    best = &rows_[end - 1];
    has_row_names_ = true;
  }
  if (best) header_ = *best;
}

// An unquoted decimal comma also gives each row one cell too many, so ask for more than that.
bool FileSample::starts_with_row_names(std::size_t from) const {
  std::set<std::string_view> names;
  for (const Record& row : std::span(rows_).subspan(from)) {
    const std::string_view name = row.cells[0];
    if (!names.insert(name).second) return false;
    const bool is_quoted = row.text.starts_with('"');
    const bool is_row_name = separator_ == ','
                                 ? is_quoted && is_number(name)
                                 : is_quoted || name == fmt::format("{}", names.size());
    if (!is_row_name) return false;
  }
  return true;
}

void FileSample::find_commented_header() {
  const auto below = std::ranges::upper_bound(comments_, rows_[0].line, {}, &Record::line);
  if (filled_width_ == 1 || first_typical_ > 0 || below == comments_.begin()) return;
  const Record row = splitter_.split_comment(*std::prev(below));
  if (row.filled() == filled_width_ && std::ranges::none_of(row.cells, is_number) &&
      header_score(row) > 0)
    header_ = row;
}

}  // namespace nestim
