// CSV as RFC 4180 has it, with line feeds, and safe to open in a spreadsheet.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <nestim/report/writers/format.hpp>

namespace nestim {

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
  CsvWriter& figures(std::span<const NamedNumber> all) {
    for (const NamedNumber& figure : all) number(figure.value);
    return *this;
  }
  // Adds the cells that another writer holds, so that those which rows share are spelt once.
  CsvWriter& cells_of(const CsvWriter& other) {
    row_ += other.row_;
    return *this;
  }
  void end_row();
  void drop_row() { row_.clear(); }

 private:
  Sink sink_;
  std::string row_;  // each cell is followed by a comma
};

}  // namespace nestim
