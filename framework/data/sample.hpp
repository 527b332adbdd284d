// The first rows of a file as one separator cuts them, and the table that shows in them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <nestim/data/closing_lines.hpp>
#include <nestim/data/input.hpp>
#include <nestim/data/splitter.hpp>

namespace nestim {

class FileSample {
 public:
  // With `starts_at_header`, nothing above the header is a title.
  FileSample(const Input& input, char separator, bool starts_at_header);
  FileSample(const FileSample&) = delete;
  FileSample& operator=(const FileSample&) = delete;

  char separator() const { return separator_; }
  // Neither blank nor comments, nor closing lines.
  const std::vector<Record>& rows() const { return rows_; }
  // The number of cells that most rows with numbers have, and how many rows have it.
  std::size_t width() const { return width_; }
  std::size_t agreeing() const { return agreeing_; }
  // The index of the first row that looks like the others.
  std::size_t first_typical() const { return first_typical_; }

  RowShape shape() const;

  // May be a comment, as NumPy writes it.
  const std::optional<Record>& header() const { return header_; }
  // Whether each row starts with a name that the header has no cell for, as R writes it.
  bool has_row_names() const { return has_row_names_; }
  // The rows below the header.
  std::span<const Record> body() const;

 private:
  void find_body();
  void find_header(bool starts_at_header);
  void find_commented_header();
  std::size_t header_score(const Record& row) const;
  bool is_typical(const Record& row) const;
  bool is_title_above(const Record& upper, const Record& lower) const;
  bool starts_with_row_names(std::size_t from) const;

  char separator_;
  Splitter splitter_;
  std::vector<Record> rows_, comments_;
  std::size_t width_ = 0;
  std::size_t filled_width_ = 0;  // without trailing separators
  std::size_t agreeing_ = 0;
  std::vector<bool> is_numeric_;
  std::size_t first_typical_ = 0;
  std::optional<Record> header_;
  bool has_row_names_ = false;
};

}  // namespace nestim
