#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/model/problem/partition.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {

Dataset::Dataset(const Plan& plan, const Columns& columns, Source& source, const Registry& registry)
    : rows_(source.read(columns.selection(plan))), response_(plan, columns, rows_.table, registry) {
  const Table& table = rows_.table;
  if (table.rows() >= Factor::missing)
    throw Error(table.source(), "it has more than 4 billion rows", "Split the file.");
  const auto numbers = [&](const std::string& name) {
    return name.empty() ? std::span<const double>() : table.numbers(name);
  };
  whole_.table = &table;
  whole_.response = response_.lower();
  whole_.upper = response_.upper();
  whole_.counts = numbers(columns.count);
  whole_.sigma = numbers(columns.sigma);
  for (const std::string& name : columns.predictors) whole_.predictors.push_back(numbers(name));
  for (const std::string& name : columns.predictor_sigmas)
    whole_.predictor_sigmas.push_back(numbers(name));
  for (const std::string& name : columns.factors)
    whole_.factors.push_back({table.factor(name).codes, &table.factor(name).levels});
  split(columns, incomplete_rows(plan, columns));
}

std::vector<bool> Dataset::incomplete_rows(const Plan& plan, const Columns& columns) const {
  const Table& table = rows_.table;
  const Selection selection = columns.selection(plan);
  std::vector<bool> incomplete;
  const auto mark = [&, rows = table.rows()](auto is_missing) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (!is_missing(row)) [[likely]]
        continue;
      incomplete.resize(rows);
      incomplete[row] = true;
    }
  };
  for (const std::string& name : selection.numbers)
    mark([values = table.numbers(name)](std::size_t row) { return std::isnan(values[row]); });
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

void Dataset::split(const Columns& columns, const std::vector<bool>& incomplete) {
  const Table& table = rows_.table;
  if (columns.by.empty() && incomplete.empty()) {
    groups_.push_back({.count = table.rows()});
    return;
  }
  // The codes of one column already number its groups in order of first appearance.
  std::vector<std::uint32_t> group_of = columns.by.empty()
                                            ? std::vector<std::uint32_t>(table.rows())
                                            : table.factor(columns.by.front()).codes;
  for (std::size_t i = 1; i < columns.by.size(); ++i)
    refine(group_of, table.factor(columns.by[i]).codes);

  for (std::size_t row = 0; row < group_of.size(); ++row) {
    if (group_of[row] == Factor::missing) {
      ++ungrouped_;
      continue;
    }
    if (group_of[row] == groups_.size()) {
      Group& group = groups_.emplace_back();
      for (const std::string& name : columns.by)
        group.labels.push_back(table.factor(name).levels[table.factor(name).codes[row]]);
    }
    Group& group = groups_[group_of[row]];
    const bool is_dropped = !incomplete.empty() && incomplete[row];
    ++(is_dropped ? group.dropped : group.count);
    if (is_dropped) group_of[row] = Factor::missing;
  }
  if (groups_.empty())
    throw Error(table.source(), fmt::format("no row has a label in {}", list_in_words(columns.by)));

  std::vector<std::size_t> next;
  std::size_t total = 0;
  for (Group& group : groups_) {
    next.push_back(group.first = total);
    total += group.count;
  }
  order_.resize(total);
  for (std::uint32_t row = 0; row < group_of.size(); ++row)
    if (group_of[row] != Factor::missing) order_[next[group_of[row]]++] = row;
}

const Sample& Dataset::sample(const Group& group, SampleStorage& storage) const {
  if (group.count == whole_.size()) return whole_;
  return gather_rows(whole_, std::span(order_).subspan(group.first, group.count), storage);
}

}  // namespace nestim
