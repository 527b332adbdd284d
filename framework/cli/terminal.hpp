// What the program says besides its results.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <nestim/cli/arguments.hpp>

namespace nestim {

// Throws an Error if it cannot be written.
void print_to_standard_output(std::string_view text);
// A failure to write there is not worth ending the program for.
void print_to_standard_error(std::string_view text);
// On standard error, unless --quiet.
void print_notes(std::span<const std::string> notes, const Arguments& arguments);

}  // namespace nestim
