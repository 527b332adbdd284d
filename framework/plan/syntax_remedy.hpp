#pragma once

#include <cstddef>
#include <string_view>

namespace nestim {

// What to do about a line of a plan that is not TOML. `fault` is the parser's account of it, and
// `offset` the byte of the line at which it stopped.
std::string_view syntax_remedy(std::string_view fault, std::string_view line, std::size_t offset);

}  // namespace nestim
