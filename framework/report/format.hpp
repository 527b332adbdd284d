#pragma once

#include <array>
#include <functional>
#include <string_view>

namespace nestim {

enum class Format { table, json, csv };

inline constexpr std::array<std::string_view, 3> format_names{"table", "json", "csv"};

// Takes output piece by piece, so that a long report is never held whole.
using Sink = std::function<void(std::string_view)>;

}  // namespace nestim
