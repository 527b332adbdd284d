// Columns aligned for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/writers/format.hpp>

namespace nestim {

enum class Align { left, right, point /* numbers, on their decimal points */ };

// Cells are made printable. A column whose cells are all empty is left out, and so is a header
// with no titles.
class TextTable {
 public:
  // For a table of few rows: however long a cell is, it pads the others of its column.
  void align_long_cells() { aligns_long_cells_ = true; }
  // `gap` is the spaces before the column. All columns come before the first cell.
  void add_column(std::string_view title, Align align = Align::left, std::size_t gap = 2);
  // Fills rows from left to right.
  void add(std::string_view cell);
  // Leaves the rest of this row empty.
  void end_row();

  std::size_t width() const;
  void write(const Sink& sink, std::size_t indent = 0) const;

  // For a sink that lays tables out itself: the cells of the columns that are shown.
  struct Cell {
    std::string_view text;
    Align align;
    std::size_t padding;  // on its right, which lines up the decimal points
    bool continues;       // the cell before it, as an error does its estimate
  };
  std::vector<Cell> titles() const;
  std::size_t rows() const { return cells_.empty() ? 0 : cells_.size() / columns_.size(); }
  std::vector<Cell> row(std::size_t index) const;

 private:
  struct Column {
    std::string title;
    Align align;
    std::size_t gap;
    std::size_t head = 0, tail = 0;  // the widest parts before and from the decimal point

    bool used() const { return head + tail > 0; }
  };

  std::size_t width_of(const Column& column) const;
  std::string line(std::size_t indent, const std::vector<Cell>& cells) const;

  std::vector<Column> columns_;
  std::vector<std::string> cells_;
  bool aligns_long_cells_ = false;
};

}  // namespace nestim
