// Columns in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nestim {

// A quick test that spares most columns a look at each value. Huge values may fail it too.
bool has_finite_sum(std::span<const double> values);

// A column read as labels.
struct Factor {
  static constexpr std::uint32_t missing = ~0U;

  std::vector<std::string> levels;   // of a file, in order of first appearance
  std::vector<std::uint32_t> codes;  // one per row: an index into `levels`, or `missing`
  // Parameters and groups follow the order of `levels`, and not that of first appearance.
  bool keeps_order = false;
};

// One column may be held both as numbers and as labels. Names match exactly.
class Table {
 public:
  // `source` names the file in messages.
  explicit Table(std::string source = "data") : source_(std::move(source)) {}

  // NaN is a missing value. Every column must have the same length.
  Table& add(std::string name, std::vector<double> numbers);
  Table& add(std::string name, Factor labels);
  // Without a copy. The numbers must stay as they are while any table, or any result that keeps its
  // data, has them. `owner` is held for as long.
  Table& borrow(std::string name, std::span<const double> numbers,
                std::shared_ptr<const void> owner = {});
  // Borrows a column of numbers, with its owner.
  Table& share(const Table& other, const std::string& name);
  // Records that rows from `row` on stand on consecutive lines from `line`.
  void mark_line(std::size_t row, std::size_t line) {
    if (row - last_mark_.row != line - last_mark_.line) add_mark(row, line);
  }

  const std::string& source() const { return source_; }
  std::size_t rows() const { return rows_; }
  std::vector<std::string> names() const;
  bool has_numbers(std::string_view name) const;
  bool has_factor(std::string_view name) const;
  std::span<const double> numbers(std::string_view name) const;
  const Factor& factor(std::string_view name) const;
  // The line of the file, or the row counted from 1 where there was no file.
  std::size_t line_of(std::size_t row) const;

 private:
  struct Numbers {
    std::span<const double> values;
    std::shared_ptr<const void> owner;
  };
  struct Mark {
    std::size_t row, line;
    std::size_t first_step;
  };
  // A filter can break the run of lines at every row, so most marks are held as small steps.
  struct Step {
    std::uint8_t rows, lines;
  };

  void set_rows(std::string_view column, std::size_t rows);
  void add_mark(std::size_t row, std::size_t line);

  std::string source_;
  std::size_t rows_ = 0;
  std::vector<std::pair<std::string, Numbers>> numbers_;
  std::vector<std::pair<std::string, Factor>> factors_;
  std::vector<Mark> marks_;
  std::vector<Step> steps_;
  Mark last_mark_{0, 1, 0};
};

}  // namespace nestim
