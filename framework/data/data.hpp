// The caller's columns, of which only those that a plan reads are ever asked for.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <nestim/data/table.hpp>

namespace nestim {

// Without `lend` there are none, and the plan's file is read. Both functions are called on the
// caller's thread, and only until the call that got them returns. What they throw passes through.
struct Data {
  std::string source = "data";       // for messages
  std::vector<std::string> names{};  // two alike are an error only if a plan reads them
  // Adds the column to `table` under its name: as numbers, as labels or as both. Numbers serve as
  // labels, and labels that spell numbers serve as those. It is called once for a column at most.
  std::function<void(std::size_t column, Table& table)> lend{};
  // Asked only where a plan leaves the response open. If empty, every column is lent to find out.
  std::function<bool(std::size_t column)> is_numeric{};
};

Data data_of(Table table);

}  // namespace nestim
