// toml++ recurses once for each bracket and each part of a dotted key, so those are counted first.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace nestim {

// The first line, from 1, at which TOML opens more than `most` brackets or has more than `most`
// dots in one key.
std::optional<std::size_t> line_deeper_than(std::size_t most, std::string_view text);

}  // namespace nestim
