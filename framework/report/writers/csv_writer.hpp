// CSV as RFC 4180 has it, with line feeds, and safe to open in a spreadsheet.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/writers/format.hpp>
#include <nestim/report/writers/frame.hpp>
#include <nestim/support/text_map.hpp>

namespace nestim {

// If the sink has a frame, the cells go there as they are, and the first row names its columns.
class CsvWriter {
 public:
  explicit CsvWriter(Sink sink) : sink_(std::move(sink)) {}

  // The user's columns, then ours. One of theirs that is named like one of ours gets `prefix`.
  void header(std::span<const std::string> theirs, std::span<const std::string_view> ours,
              std::string_view prefix = "group_");

  // Text that a spreadsheet would run as a formula gets an apostrophe in front.
  CsvWriter& text(std::string_view value);
  // The shortest digits that read back the same. Empty if not finite.
  CsvWriter& number(double value);
  CsvWriter& whole(std::uint64_t value);
  CsvWriter& truth(std::optional<bool> value);
  CsvWriter& figures(std::span<const NamedNumber> all);
  // Adds the cells that another writer holds, so that those which rows share are spelt once.
  CsvWriter& cells_of(const CsvWriter& other) {
    row_ += other.row_;
    cells_.insert(cells_.end(), other.cells_.begin(), other.cells_.end());
    return *this;
  }
  void end_row();
  void drop_row() {
    row_.clear();
    cells_.clear();
  }

 private:
  struct Cell {
    FrameColumn::Kind kind;
    double number;
    std::size_t length;  // of its text in `row_`
  };

  CsvWriter& keep(FrameColumn::Kind kind, double number, std::string_view text = {});
  void add_to(Frame& frame);
  std::uint32_t code_of(std::string_view text, std::size_t column, Factor& texts);

  Sink sink_;
  std::string row_;  // each cell is followed by a comma
  // For a frame. `row_` then holds their texts alone.
  std::vector<Cell> cells_;
  std::vector<TextMap<std::uint32_t>> codes_;  // for each column
};

}  // namespace nestim
