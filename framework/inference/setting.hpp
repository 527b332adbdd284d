// The covariates and levels of `inference.at`.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/columns.hpp>

namespace nestim {

struct Setting : Covariates {
  // A level as it was typed: 2 stands for any label that reads as that number.
  using Level = std::variant<double, std::string>;

  std::vector<std::optional<Level>> levels;  // for each of Columns::factors
};

// Mistakes throw an Error with their place in the plan.
Setting compile_setting(const Plan& plan, const Columns& columns);
// Throws an Error for a level that no row has.
void check_levels(const Setting& setting, const Plan& plan, const Columns& columns,
                  const Table& table);

// The level of a coefficient whose parameter has one for each.
std::string_view level_of(const Problem& problem, const Coefficient& coefficient);

// One cell for each combination of levels that the `parameters` have within the setting.
std::vector<std::size_t> cells_within(const Setting& setting, const Problem& problem,
                                      const Layout& layout,
                                      std::span<const std::size_t> parameters);

}  // namespace nestim
