// What a CSV file would hold, as typed columns in memory.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <nestim/data/table.hpp>

namespace nestim {

struct FrameColumn {
  enum class Kind { number, whole, truth, text };

  std::string name;
  Kind kind = Kind::number;
  std::vector<double> numbers{};  // of all kinds but text; NaN for an empty cell
  Factor texts{};                 // Factor::missing for an empty cell
};

struct Frame {
  std::size_t rows = 0;
  std::vector<FrameColumn> columns{};
};

}  // namespace nestim
