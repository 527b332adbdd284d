#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include <nestim/data/table.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

bool has_finite_sum(std::span<const double> values) {
  // Separate sums, which a compiler puts in vectors.
  constexpr std::size_t lanes = 16;
  std::array<double, lanes> sums{};
  for (; values.size() >= lanes; values = values.subspan(lanes))
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += values[lane];
  return std::isfinite(std::reduce(sums.begin(), sums.end()) +
                       std::reduce(values.begin(), values.end()));
}

namespace {

constexpr std::size_t most_steps_per_mark = 256;

auto find_named(const auto& columns, std::string_view name) {
  return std::ranges::find_if(columns, [&](const auto& column) { return column.first == name; });
}

const auto& named(const auto& columns, std::string_view name, std::string_view source,
                  std::string_view kind) {
  const auto found = find_named(columns, name);
  if (found == columns.end())
    throw Error(source, fmt::format("there is no column of {} named '{}'", kind, name));
  return found->second;
}

}  // namespace

void Table::set_rows(std::string_view column, std::size_t rows) {
  if (rows != rows_ && !(numbers_.empty() && factors_.empty()))
    throw Error(source_,
                fmt::format("column '{}' has {} rows, but the others {}", column, rows, rows_));
  rows_ = rows;
}

Table& Table::add(std::string name, std::vector<double> numbers) {
  const auto owner = std::make_shared<const std::vector<double>>(std::move(numbers));
  return borrow(std::move(name), *owner, owner);
}

Table& Table::share(const Table& other, const std::string& name) {
  const Numbers& numbers = named(other.numbers_, name, other.source_, "numbers");
  return borrow(name, numbers.values, numbers.owner);
}

Table& Table::borrow(std::string name, std::span<const double> numbers,
                     std::shared_ptr<const void> owner) {
  if (has_numbers(name)) throw Error(source_, fmt::format("column '{}' was added twice", name));
  set_rows(name, numbers.size());
  numbers_.emplace_back(std::move(name), Numbers{numbers, std::move(owner)});
  return *this;
}

Table& Table::add(std::string name, Factor labels) {
  if (has_factor(name)) throw Error(source_, fmt::format("column '{}' was added twice", name));
  const auto is_valid = [levels = labels.levels.size()](std::uint32_t code) {
    return code < levels || code == Factor::missing;
  };
  if (!std::ranges::all_of(labels.codes, is_valid))
    throw Error(source_, fmt::format("column '{}' has a code without a level", name));
  set_rows(name, labels.codes.size());
  factors_.emplace_back(std::move(name), std::move(labels));
  return *this;
}

void Table::add_mark(std::size_t row, std::size_t line) {
  const std::size_t rows = row - last_mark_.row;
  const std::size_t lines = line - last_mark_.line;
  const bool is_step = !marks_.empty() &&
                       std::max(rows, lines) <= std::numeric_limits<std::uint8_t>::max() &&
                       steps_.size() - marks_.back().first_step < most_steps_per_mark;
  last_mark_ = {row, line, steps_.size()};
  if (is_step)
    steps_.push_back({static_cast<std::uint8_t>(rows), static_cast<std::uint8_t>(lines)});
  else
    marks_.push_back(last_mark_);
}

std::size_t Table::line_of(std::size_t row) const {
  const auto next = std::ranges::upper_bound(marks_, row, {}, &Mark::row);
  if (next == marks_.begin()) return row + 1;
  Mark mark = *std::prev(next);
  const std::size_t end = next == marks_.end() ? steps_.size() : next->first_step;
  for (std::size_t i = mark.first_step; i < end && mark.row + steps_[i].rows <= row; ++i) {
    mark.row += steps_[i].rows;
    mark.line += steps_[i].lines;
  }
  return mark.line + (row - mark.row);
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> all;
  all.reserve(numbers_.size() + factors_.size());
  for (const auto& column : numbers_) all.push_back(column.first);
  for (const auto& column : factors_)
    if (!has_numbers(column.first)) all.push_back(column.first);
  return all;
}

bool Table::has_numbers(std::string_view name) const {
  return find_named(numbers_, name) != numbers_.end();
}

bool Table::has_factor(std::string_view name) const {
  return find_named(factors_, name) != factors_.end();
}

std::span<const double> Table::numbers(std::string_view name) const {
  return named(numbers_, name, source_, "numbers").values;
}

const Factor& Table::factor(std::string_view name) const {
  return named(factors_, name, source_, "labels");
}

}  // namespace nestim
