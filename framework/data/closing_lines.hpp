// The lines with which an instrument ends its export, such as ">>>>>End Data<<<<<".
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <nestim/data/splitter.hpp>

namespace nestim {

// What the rows of a table look like.
struct RowShape {
  char separator = ',';
  std::vector<bool> is_numeric;  // for each cell up to the last that rows fill; empty if unknown

  // Whether the line cannot be a row, not even one that is mistyped or cut short.
  bool excludes(const Record& line) const;
};

// The end of `text` from its first closing line on: below a row, and with none below it. Empty if
// there is no such line. The text is whole lines.
std::string_view closing_lines(std::string_view text, const RowShape& shape);

}  // namespace nestim
