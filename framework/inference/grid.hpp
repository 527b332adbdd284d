// What the names in `at` mean: columns of the model, columns that those are computed from, or
// numbers for derived quantities to read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/inference/setting.hpp>

namespace nestim {

// The columns to which `at` may give a value.
std::vector<std::string> settable_columns(const Columns& columns);

// The columns from which the setting takes this one's value: itself if it is given or listed, and
// otherwise any that it is computed from.
std::vector<std::string> sources_of(const std::string& column, const Setting& setting,
                                    const Columns& columns);

// Another column of the model that is made from the same single column as this one, and so cannot
// stay put while this one varies.
std::optional<std::string> column_tied_to(const std::string& column, const Columns& columns);
// Whether the setting gives both this column and all that it is computed from, to no effect.
bool is_given_twice(const std::string& column, const Setting& setting, const Columns& columns);

// Given or computed; NaN if it is open or is text.
double number_at(const std::string& column, const Setting& setting, const Columns& columns);
// 1 or 0; NaN if the column is open.
double has_label_at(const std::string& column, std::string_view label, const Setting& setting);

std::string text_of(const Setting::Level& level);

// A factor's level as one label for each of its columns, if it agrees with those that are given.
std::optional<std::vector<std::string>> labels_within(
    std::string_view level, std::span<const std::optional<Setting::Level>> given);

}  // namespace nestim
