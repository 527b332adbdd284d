// The text of one cell: its edges, whether it stands for a missing value, and how to show it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

// The bytes of the space that `text` starts with, non-breaking ones included; 0 if there is none.
std::size_t leading_space(std::string_view text);
std::string_view trimmed(std::string_view text);

// Labels are matched in their exact case, as "Na" is sodium.
bool is_missing_label(std::string_view cell);
bool is_missing_number(std::string_view cell);

// Safe for a terminal: cut short, with control characters escaped.
std::string excerpt(std::string_view text);
std::string in_quotes(std::string_view text);

std::string place_of(std::string_view file, std::size_t line);

inline constexpr std::string_view save_as_utf8 =
    "Save the file as UTF-8 text: in a spreadsheet, choose the file type \"CSV UTF-8\".";
Error undecodable_cell(std::string_view cell, std::string_view column, std::string_view place);

}  // namespace nestim
