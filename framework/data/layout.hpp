// Working out from a file's first rows how it is laid out.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <nestim/data/closing_lines.hpp>
#include <nestim/data/input.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/source.hpp>

namespace nestim {

struct FileColumn {
  std::string name;  // empty if the header gives none; with escapes if it is not text
  bool is_numeric = false;
  NumberReader numbers;
  bool is_text = false;  // its first rows hold labels, and no number
};

struct FileLayout {
  char separator = ',';
  std::vector<FileColumn> columns;  // one for each cell of a row
  std::size_t header_line = 0;      // 0 without a header
  std::size_t data_line = 0;        // rows start here, or after blanks and comments
  RowShape shape;
  std::vector<std::string> notes;
  std::string hint;  // how to point to another header, if this one is in doubt
};

// Leaves `input` at or above the first row.
FileLayout find_layout(Input& input, FileFormat format);

}  // namespace nestim
