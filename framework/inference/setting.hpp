// The covariates and levels of `inference.at`.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/columns.hpp>

namespace nestim {

// One point. What `at` does not give, or gives a list of, is open.
struct Setting : Covariates {
  // A level as it was typed: 2 stands for any label that reads as that number.
  using Level = std::variant<double, std::string>;

  // Columns are spelt as in the data. Any other name is one that derived quantities read.
  Entries<Level> values;
  Entries<std::vector<Level>> lists;
  std::string label;  // the values that were taken from lists: "40,adeno"
  // For each of Columns::factors, the level of each of its columns.
  std::vector<std::vector<std::optional<Level>>> levels;
};

// Mistakes throw an Error with their place in the plan.
Setting compile_setting(const Plan& plan, const Columns& columns);
// Every combination of the lists' values; the last list runs fastest.
std::vector<Setting> points_of(const Setting& setting, const Columns& columns);
// Throws an Error for a level that no row has.
void check_levels(const Setting& setting, const Plan& plan, const Columns& columns,
                  const Table& table);

// One cell for each combination of levels that the `parameters` have within the setting.
std::vector<std::size_t> cells_within(const Setting& setting, const Problem& problem,
                                      const Layout& layout,
                                      std::span<const std::size_t> parameters);

}  // namespace nestim
