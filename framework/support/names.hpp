// Matching the names that users type, and offering the one they meant.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace nestim {

std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// Letters to insert, delete, replace or swap to turn one name into the other, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b);

// The valid name that `typed` is most likely a slip for, if any is close.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> valid);

// "a", "a and b", "a, b and c"; a long list is cut and says how many more there are.
std::string list_in_words(std::span<const std::string> items, std::string_view last = "and");

// The remedy for an unknown name: "Did you mean 'x'?", or else the names to choose from.
std::string suggestion(std::string_view typed, std::span<const std::string> valid);

}  // namespace nestim
