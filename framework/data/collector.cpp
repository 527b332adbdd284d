#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/collector.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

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
  if (!selection.where.empty()) {
    for (RowFilter::Column& column : filter_.emplace(selection, source).columns()) {
      filter_indices_.push_back(index_of(column.name));
      column.numbers = layout.columns[filter_indices_.back()].numbers;
    }
  }
  filter_cells_.resize(filter_indices_.size());
  row_numbers_.resize(numbers_.size());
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

void Collector::add(const Record& row) {
  ++seen_;
  if (row.has_open_quote)
    throw Error(place_of(source_.name(), row.line), "a quote opens in this row and is never closed",
                "Close the quote, or remove it.");
  // Remarks may stand in a margin that the header leaves unnamed.
  if (row.cells.size() != layout_.columns.size() &&
      (row.cells.size() < named_width_ || row.filled() > named_width_))
    throw ragged(row);

  const bool is_kept = passes_filter(row);
  for (std::size_t j = 0; j < numbers_.size(); ++j) {
    NumberColumn& column = numbers_[j];
    const std::optional<double> value = column.reader.read(row.cells[column.index]);
    row_numbers_[j] = value.value_or(std::numeric_limits<double>::quiet_NaN());
    if (!is_kept) continue;
    if (!value) throw unreadable(column, row);
    if (std::isinf(*value) && !column.may_be_infinite)
      throw infinite_value(layout_.columns[column.index].name, place_of(source_.name(), row.line));
    column.values.push_back(*value);
  }
  totals_.see(row, row_numbers_, is_kept);
  if (!is_kept) return;
  for (LabelColumn& column : labels_) add_label(column, row);
  rows_.table.mark_line(kept_++, row.line);
}

bool Collector::passes_filter(const Record& row) {
  if (!filter_) return true;
  for (std::size_t j = 0; j < filter_cells_.size(); ++j)
    filter_cells_[j] = row.cells[filter_indices_[j]];
  return filter_->keeps(filter_cells_, row.line);
}

void Collector::add_label(LabelColumn& column, const Record& row) {
  const std::string_view cell = row.cells[column.index];
  if (is_missing_label(cell)) {
    column.builder.add_missing();
    return;
  }
  if (!column.builder.add(cell)) return;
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

Error Collector::ragged(const Record& row) const {
  std::string_view remedy =
      "Give it a cell for each column, or start it with '# ' if it is a remark.";
  if (row.cells.size() > named_width_)
    remedy = "Put quotes around a cell that holds the separator, such as a number with a comma.";
  if (seen_ == 1) remedy = "Check skip, columns and separator in [data].";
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
  if (seen_ > 1 && equal_ignoring_case(cell, name))
    return {place, "the header is repeated here",
            fmt::format("Delete this line, or in [data] set where = \"{} != {}\".", excerpt(name),
                        in_quotes(cell))};
  std::string remedy =
      fmt::format("Correct it, write NA if it is missing, or in [data] set where = \"{} != {}\".",
                  excerpt(name), in_quotes(cell));
  if (seen_ == 1 && layout_.header_line == 0)
    remedy += fmt::format(" If the data start below this line, set skip = {}.", row.line);
  else if (seen_ == 1)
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

Rows Collector::finish() {
  if (seen_ == 0)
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
