#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/model/problem/inputs.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/made_columns.hpp>
#include <nestim/model/problem/partition.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// "lot 'd' of site 'north'". There may be no factor.
std::string labels_of_row(const Table& table, std::size_t row, std::vector<std::string> by,
                          const std::string& factor) {
  if (!factor.empty()) by.insert(by.begin(), factor);
  std::string text;
  for (const std::string& column : by) {
    const Factor& labels = table.factor(column);
    text += fmt::format("{}{} {}", text.empty() ? "" : " of ", column,
                        in_quotes(labels.levels[labels.codes[row]]));
  }
  return text;
}

void sort_by_levels(std::vector<Dataset::Group>& groups, std::span<const Factor* const> by) {
  std::ranges::sort(groups, [&](const Dataset::Group& one, const Dataset::Group& other) {
    return std::ranges::lexicographical_compare(
        by, by, {}, [&](const Factor* column) { return column->codes[one.row]; },
        [&](const Factor* column) { return column->codes[other.row]; });
  });
}

Extract read_rows(const Plan& plan, const Columns& columns, Source& source) {
  if (plan.model.is_objective()) return {.table = Table()};
  Selection selection = columns.selection(plan);
  // A design may be no more than its number of rows, which takes some column to count.
  if (selection.numbers.empty() && selection.open_ends.empty() && selection.labels.empty() &&
      !source.columns().empty())
    selection.labels.push_back(source.columns().front());
  Extract rows = source.read(selection);
  add_made_columns(rows, columns);
  check_named_levels(columns, rows.table);
  return rows;
}

}  // namespace

Dataset::Dataset(const Plan& plan, const Columns& columns, Source& source, const Registry& registry,
                 UnusableRows unusable)
    : rows_(read_rows(plan, columns, source)),
      response_(plan, columns, rows_.table, registry),
      unusable_(std::move(unusable)) {
  const Table& table = rows_.table;
  if (table.rows() >= Factor::missing)
    throw Error(table.source(), "it has more than 4 billion rows", "Split the file.");
  const auto numbers = [&](const std::string& name) {
    return name.empty() ? std::span<const double>() : table.numbers(name);
  };
  whole_.table = &table;
  whole_.response = response_.lower();
  whole_.upper = response_.upper();
  whole_.window_lower = response_.window_lower();
  whole_.window_upper = response_.window_upper();
  whole_.counts = numbers(columns.count);
  whole_.sigma = numbers(columns.sigma);
  for (const std::string& name : columns.predictors) whole_.predictors.push_back(numbers(name));
  for (const std::string& name : columns.predictor_sigmas)
    whole_.predictor_sigmas.push_back(numbers(name));
  for (const std::string& name : columns.factors)
    whole_.factors.push_back({table.factor(name).codes, &table.factor(name).levels});
  for (const FamilyInput& input : columns.inputs) {
    if (input.has_labels)
      whole_.inputs.emplace_back(
          inputs_.emplace_back(choices_of(table.factor(input.column), whole_.upper, plan)));
    else if (input.column.empty())
      whole_.inputs.emplace_back(inputs_.emplace_back(table.rows(), input.value));
    else
      whole_.inputs.push_back(table.numbers(input.column));
  }
  unusable_.incomplete = incomplete_rows(columns, std::move(unusable_.incomplete));
  split(columns, unusable_.incomplete);
}

std::vector<bool> Dataset::incomplete_rows(const Columns& columns,
                                           std::vector<bool> incomplete) const {
  const Table& table = rows_.table;
  Selection selection = columns.used();
  for (const std::string& limit : {columns.window_lower, columns.window_upper})
    if (!limit.empty()) selection.numbers.push_back(limit);
  const auto mark = [&, rows = table.rows()](auto is_missing) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (!is_missing(row)) [[likely]]
        continue;
      incomplete.resize(rows);
      incomplete[row] = true;
    }
  };
  for (std::size_t i = 0; i < columns.inputs.size(); ++i) {
    if (!columns.inputs[i].has_labels) continue;
    // A censored row needs no label.
    mark([choices = whole_.inputs[i]](std::size_t row) { return std::isnan(choices[row]); });
    const std::string& name = columns.inputs[i].column;
    if (name != columns.event &&
        std::ranges::count(columns.by, name) + std::ranges::count(columns.factors, name) == 0)
      std::erase(selection.labels, name);
  }
  for (const std::string& name : selection.numbers)
    if (const auto values = table.numbers(name); !has_finite_sum(values))
      mark([=](std::size_t row) { return std::isnan(values[row]); });
  for (const std::string& name : selection.labels)
    mark([codes = std::span(table.factor(name).codes)](std::size_t row) {
      return codes[row] == Factor::missing;
    });
  if (!columns.lower.empty())
    mark([&](std::size_t row) {
      return whole_.response[row] == -infinity && whole_.upper[row] == infinity;
    });
  return incomplete;
}

void Dataset::leave_out_uncounted(const Columns& columns, std::vector<std::uint32_t>& group_of) {
  const Table& table = rows_.table;
  std::vector<std::string> names;
  std::size_t left_out = 0;
  const auto leave_out_row = [&](std::size_t row) {
    --groups_[std::exchange(group_of[row], Factor::missing)].count;
    unusable_.uncounted.resize(table.rows());
    unusable_.uncounted[row] = true;
  };
  const auto leave_out = [&](const std::string& column) {
    std::vector<std::uint32_t> part_of = group_of;
    if (!column.empty()) refine(part_of, table.factor(column).codes);
    std::vector<bool> is_counted(table.rows());
    std::vector<bool> is_named(table.rows());
    for (std::size_t row = 0; row < part_of.size(); ++row)
      if (part_of[row] != Factor::missing && whole_.counts[row] != 0)
        is_counted[part_of[row]] = true;
    // With nothing to fit at all, the refusal says so.
    if (std::ranges::count(is_counted, true) == 0) return;
    for (std::size_t row = 0; row < part_of.size(); ++row) {
      if (part_of[row] == Factor::missing || is_counted[part_of[row]]) continue;
      leave_out_row(row);
      ++left_out;
      if (is_named[part_of[row]]) continue;
      is_named[part_of[row]] = true;
      names.push_back(labels_of_row(table, row, columns.by, column));
    }
  };
  leave_out("");
  for (const std::string& column : columns.factors) leave_out(column);
  for (std::size_t row = 0; row < unusable_.uncounted.size(); ++row)
    if (unusable_.uncounted[row] && group_of[row] != Factor::missing) leave_out_row(row);
  if (left_out > 0)
    rows_.notes.push_back(fmt::format("{}: {} left out, as every count is 0 for {}", table.source(),
                                      count_of(left_out, "row"), list_in_words(names)));
}

void Dataset::split(const Columns& columns, const std::vector<bool>& incomplete) {
  const Table& table = rows_.table;
  const bool may_be_uncounted =
      (!columns.by.empty() || !columns.factors.empty() || !unusable_.uncounted.empty()) &&
      std::ranges::count(whole_.counts, 0.0) > 0;
  if (columns.by.empty() && incomplete.empty() && !may_be_uncounted) {
    groups_.push_back({.count = static_cast<std::uint32_t>(table.rows())});
    return;
  }
  for (const std::string& name : columns.by) by_.push_back(&table.factor(name));
  // The codes of one column from a file already number its groups in order of first appearance.
  const bool is_ordered = std::ranges::any_of(by_, &Factor::keeps_order);
  const bool is_numbered = !by_.empty() && !is_ordered;
  std::vector<std::uint32_t> group_of =
      is_numbered ? by_.front()->codes : std::vector<std::uint32_t>(table.rows());
  for (const Factor* column : std::span(by_).subspan(is_numbered ? 1 : 0))
    refine(group_of, column->codes);

  for (std::uint32_t row = 0; row < group_of.size(); ++row) {
    if (group_of[row] == Factor::missing) {
      ++ungrouped_;
      continue;
    }
    if (group_of[row] == groups_.size()) groups_.push_back({.row = row});
    Group& group = groups_[group_of[row]];
    const bool is_dropped = !incomplete.empty() && incomplete[row];
    ++(is_dropped ? group.dropped : group.count);
    if (is_dropped) group_of[row] = Factor::missing;
  }
  if (groups_.empty())
    throw Error(table.source(), fmt::format("no row has a label in {}", list_in_words(columns.by)));
  if (may_be_uncounted) leave_out_uncounted(columns, group_of);

  std::vector<std::uint32_t> next;
  next.reserve(groups_.size());
  std::uint32_t total = 0;
  for (Group& group : groups_) {
    next.push_back(group.first = total);
    total += group.count;
  }
  order_.resize(total);
  for (std::uint32_t row = 0; row < group_of.size(); ++row)
    if (group_of[row] != Factor::missing) order_[next[group_of[row]]++] = row;
  std::erase_if(groups_, [](const Group& group) { return group.count + group.dropped == 0; });
  if (is_ordered) sort_by_levels(groups_, by_);
}

std::vector<std::string> Dataset::labels(const Group& group) const {
  std::vector<std::string> labels;
  labels.reserve(by_.size());
  for (const Factor* column : by_) labels.push_back(column->levels[column->codes[group.row]]);
  return labels;
}

const Sample& Dataset::sample(const Group& group, SampleStorage& storage) const {
  if (group.count == whole_.size()) return whole_;
  return gather_rows(whole_, std::span(order_).subspan(group.first, group.count), storage);
}

}  // namespace nestim
