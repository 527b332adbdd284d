// Settings for some levels of a parameter: entries such as "a[adeno]", and `reference`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/problem.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// Without the spaces around each part.
std::vector<std::string_view> between_commas(std::string_view text);

// The levels that the labels of a LevelSettings name. If none is spelt exactly so, a number's form
// and the spaces beside a comma do not count.
std::vector<std::uint32_t> levels_named(std::span<const std::optional<std::string>> labels,
                                        std::span<const std::string> levels);

// Gives each parameter its `levels`, and returns the entries of [parameters] that they come from.
// `formulas` are those of the arguments.
std::vector<std::string> settle_levels(Problem& problem, std::span<const Formula> formulas,
                                       const Plan& plan, const Registry& registry,
                                       Columns& columns);

// Throws an Error for such settings of a parameter that has levels in none of the models.
void check_levels_are_used(const Plan& plan, std::span<const Problem> models);
// Throws an Error for a level that no row has.
void check_named_levels(const Columns& columns, const Table& table);

}  // namespace nestim
