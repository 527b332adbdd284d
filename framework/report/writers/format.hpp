#pragma once

#include <array>
#include <functional>
#include <string_view>

namespace nestim {

// The last is a part of a page, as for a notebook, and has no name on the command line.
enum class Format { table, json, csv, markdown, latex, html };

inline constexpr std::array<std::string_view, 5> format_names{"table", "json", "csv", "markdown",
                                                              "latex"};

struct NamedNumber {
  std::string_view name;
  double value;
  bool is_whole = false;  // a count, or NaN
};

class TextTable;
struct Frame;

// Takes output piece by piece, so that a long report is never held whole.
struct Sink : std::function<void(std::string_view)> {
  using function::function;

  // If set, it gets each table in place of the table's lines.
  std::function<void(const TextTable&)> take_table{};
  // If set, it gets the cells in place of the lines of CSV.
  Frame* frame = nullptr;
};

}  // namespace nestim
