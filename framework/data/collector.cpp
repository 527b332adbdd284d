#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/collector.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

// Labels with the same plain form, such as Speed and speed or 1.0 and 1, are likely one group.
std::string plain_form(std::string_view label) {
  if (label.ends_with(".0") && is_number(label)) label.remove_suffix(2);
  return lower_case(label);
}

}  // namespace

Collector::Collector(const Source& source, const FileLayout& layout, const Selection& selection)
    : source_(source),
      layout_(layout),
      named_width_(layout.columns.size()),
      totals_(source.name()),
      rows_{.table = Table(source.name()), .notes = layout.notes} {
  while (named_width_ > 1 && layout.columns[named_width_ - 1].name.empty()) --named_width_;
  for (const auto* names : {&selection.numbers, &selection.open_ends}) {
    for (const std::string& name : *names) {
      const std::size_t index = index_of(name);
      if (std::ranges::count(numbers_, index, &NumberColumn::index) == 0)
        numbers_.push_back({index, layout.columns[index].numbers, names == &selection.open_ends});
    }
  }
  for (const std::string& name : selection.labels) {
    const std::size_t index = index_of(name);
    if (std::ranges::count(labels_, index, &LabelColumn::index) == 0) labels_.push_back({index});
  }
  for (const NumberColumn& column : numbers_) totals_.watch(column.latest);
  is_kept_.fill(true);
  if (selection.where.empty()) return;
  for (RowFilter::Column& column : filter_.emplace(selection, source).columns()) {
    column.index = index_of(column.name);
    column.numbers = layout.columns[column.index].numbers;
    column.is_text = layout.columns[column.index].is_text;
    const auto kept = std::ranges::find(numbers_, column.index, &NumberColumn::index);
    if (kept != numbers_.end()) column.already_read = &kept->latest;
  }
}

std::size_t Collector::index_of(const std::string& name) const {
  const std::string column = require_column(name, source_, source_.name());
  const auto& columns = layout_.columns;
  if (std::ranges::count(columns, column, &FileColumn::name) > 1)
    throw Error(
        place_of(source_.name(), std::max<std::size_t>(layout_.header_line, 1)),
        "more than one column is named " + in_quotes(column),
        fmt::format("Rename one, or in [data] set skip = {} and name them all with columns.",
                    layout_.data_line - 1));
  return std::ranges::find(columns, column, &FileColumn::name) - columns.begin();
}

// Remarks may stand in a margin that the header leaves unnamed.
bool Collector::is_malformed(const Record& row) const {
  const std::size_t width = row.cells.size();
  return row.has_open_quote ||
         (width != layout_.columns.size() &&
          (width < named_width_ || width > most_columns || row.filled() > named_width_));
}

void Collector::add(std::span<const Record> batch) {
  if (first_line_ == 0 && !batch.empty()) first_line_ = batch.front().line;
  const auto end = std::ranges::find_if(batch, [&](auto& row) { return is_malformed(row); });
  add_rows({batch.begin(), end});
  if (end != batch.end()) throw malformed(*end);
}

void Collector::add_rows(std::span<const Record> batch) {
  for (NumberColumn& column : numbers_)
    for (std::size_t row = 0; row < batch.size(); ++row)
      column.latest[row] = column.reader.read(batch[row].cells[column.index]).value_or(no_number);
  if (filter_) filter_->decide(batch, is_kept_);
  for (NumberColumn& column : numbers_) check_numbers(column, batch);
  totals_.see(batch, is_kept_);

  for (NumberColumn& column : numbers_) {
    std::size_t count = filter_ ? 0 : batch.size();
    for (std::size_t row = 0; filter_ && row < batch.size(); ++row) {
      column.latest[count] = column.latest[row];
      count += is_kept_[row];
    }
    column.values.insert(column.values.end(), column.latest.data(), column.latest.data() + count);
  }
  for (LabelColumn& column : labels_) add_labels(column, batch);
  mark_lines(batch);
}

void Collector::mark_lines(std::span<const Record> batch) {
  if (!filter_ && !batch.empty() && batch.back().line - batch.front().line < batch.size()) {
    rows_.table.mark_line(kept_, batch.front().line);
    kept_ += batch.size();
    return;
  }
  for (std::size_t row = 0; row < batch.size(); ++row)
    if (is_kept_[row]) rows_.table.mark_line(kept_++, batch[row].line);
}

// Only in a row that is kept is a cell without a number a fault.
void Collector::check_numbers(const NumberColumn& column, std::span<const Record> batch) const {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const double value = column.latest[row];
    if (std::isfinite(value) || !is_kept_[row]) continue;
    if (std::isnan(value) && !is_missing_number(batch[row].cells[column.index]))
      throw unreadable(column, batch[row]);
    if (std::isinf(value) && !column.may_be_infinite)
      throw infinite_value(layout_.columns[column.index].name,
                           place_of(source_.name(), batch[row].line));
  }
}

void Collector::add_labels(LabelColumn& column, std::span<const Record> batch) const {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (!is_kept_[row]) continue;
    const std::string_view cell = batch[row].cells[column.index];
    if (column.builder.add_recent(cell)) continue;
    if (is_missing_label(cell)) {
      column.builder.add_missing();
    } else if (column.builder.add(cell)) {
      if (!is_utf8_text(cell))
        throw undecodable_cell(cell, layout_.columns[column.index].name,
                               place_of(source_.name(), batch[row].line));
      refuse_twin(column, batch[row]);
    }
  }
}

void Collector::refuse_twin(LabelColumn& column, const Record& row) const {
  const std::string_view cell = column.builder.newest_level();
  // Most labels are their own plain form, and the builder already holds those.
  const std::string plain = plain_form(cell);
  const auto known = column.spellings.find(plain);
  const bool has_plain_twin = plain != cell && column.builder.has(plain);
  if (has_plain_twin || known != column.spellings.end())
    throw Error(place_of(source_.name(), row.line),
                fmt::format("the labels {} and {} in column {} differ only in {}",
                            in_quotes(has_plain_twin ? plain : known->second), in_quotes(cell),
                            in_quotes(layout_.columns[column.index].name),
                            is_number(cell) ? "how the number is written" : "letter case"),
                "Spell them alike if they are one group, or rename one if they are two.");
  if (plain != cell) column.spellings.emplace(plain, cell);
}

Error Collector::malformed(const Record& row) const {
  if (row.has_open_quote)
    return {place_of(source_.name(), row.line), "a quote opens in this row and is never closed",
            "Close the quote, or remove it."};
  std::string_view remedy =
      "Give it a cell for each column, or start it with '# ' if it is a remark.";
  if (row.cells.size() > named_width_)
    remedy = "Put quotes around a cell that holds the separator, such as a number with a comma.";
  if (row.line == first_line_) remedy = "Check skip, columns and separator in [data].";
  if (row.text.find('\0') != std::string_view::npos && row.line == first_line_)
    remedy = save_as_utf8;
  return {place_of(source_.name(), row.line),
          fmt::format("the row {} has {}, but {} {}", in_quotes(row.text),
                      count_of(row.cells.size(), "cell"),
                      layout_.header_line > 0 ? "the header has" : "there should be", named_width_),
          remedy};
}

Error Collector::unreadable(const NumberColumn& column, const Record& row) const {
  const std::string_view cell = row.cells[column.index];
  const std::string& name = layout_.columns[column.index].name;
  const std::string place = place_of(source_.name(), row.line);
  const bool is_first = row.line == first_line_;
  if (!is_first && equal_ignoring_case(cell, name))
    return {place, "the header is repeated here",
            fmt::format("Delete this line, or in [data] set where = \"{} != {}\".", excerpt(name),
                        in_quotes(cell))};
  if (layout_.columns[column.index].is_text && layout_.header_line > 0 &&
      cell.find_first_of("0123456789") != 0)
    return column.reader.error(
        cell, name, place,
        fmt::format(
            "This column holds labels. A formula takes them as a[{0}] or as b*({0} == {1}), "
            "and `by` fits each on its own.",
            excerpt(name), in_quotes(cell)));
  std::string remedy =
      fmt::format("Correct it, write NA if it is missing, or in [data] set where = \"{} != {}\".",
                  excerpt(name), in_quotes(cell));
  if (is_first && layout_.header_line == 0)
    remedy += fmt::format(" If the data start below this line, set skip = {}.", row.line);
  else if (is_first)
    remedy += fmt::format(
        " If this line holds units, set skip = {} and name the columns with columns; if it is the "
        "header, set skip = {}.",
        row.line, row.line - 1);
  return column.reader.error(cell, name, place, remedy);
}

// A vector left to double holds its rows twice while it moves them.
void Collector::reserve(double progress) {
  const double expected = static_cast<double>(kept_) / progress;
  if (expected <= static_cast<double>(reserved_)) return;
  reserved_ = static_cast<std::size_t>(1.125 * expected);
  for (NumberColumn& column : numbers_) column.values.reserve(reserved_);
  for (LabelColumn& column : labels_) column.builder.reserve(reserved_);
}

Extract Collector::finish() {
  if (first_line_ == 0)
    throw Error(place_of(source_.name(), layout_.header_line),
                "there are no rows of data below the header");
  if (filter_) filter_->finish(rows_);
  if (auto note = totals_.finish()) rows_.notes.push_back(std::move(*note));
  for (NumberColumn& column : numbers_)
    rows_.table.add(layout_.columns[column.index].name, std::move(column.values));
  for (LabelColumn& column : labels_)
    rows_.table.add(layout_.columns[column.index].name, column.builder.take());
  return std::move(rows_);
}

}  // namespace nestim
