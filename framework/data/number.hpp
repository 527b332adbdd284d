// Numbers as people write them, where 1,234 and 1.234 can each mean two things.
#pragma once

#include <optional>
#include <string_view>

#include <nestim/data/short_decimal.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

inline constexpr std::string_view unicode_minus = "\u2212";

// A quick test of the first letter, which turns most text away.
inline bool may_be_number(std::string_view cell) {
  const char first = cell.empty() ? ' ' : cell[0];
  return (first >= '+' && first <= '9') || first == 'i' || first == 'I' ||
         first == unicode_minus[0];
}
// Whether the cell is a number with either decimal mark.
bool is_number(std::string_view cell);

// What some cells prove about how their numbers are written: 0,5 proves a decimal comma, and
// 1,234 nothing.
struct NumberEvidence {
  bool point = false;
  bool comma = false;
  bool thousands = false;
  bool hundreds = false;  // a whole number such as 987, beside which 1.234 may be whole too

  void add(std::string_view cell);
};

// Reads the cells of one column, all with the same decimal mark.
class NumberReader {
 public:
  // The user named the mark, so the other one can only separate thousands.
  explicit NumberReader(char decimal) : decimal_(decimal), thousands_(true) {}
  NumberReader(const NumberEvidence& column, const NumberEvidence& file, char separator);

  // NaN for a missing value; nothing for a cell that cannot be read beyond doubt.
  [[gnu::always_inline]] std::optional<double> read(std::string_view cell) {
    // Inline, because an optional that passes through memory costs as much as the parsing.
    double value = 0;
    if (decimal_ != 0 && read_short_decimal(cell, decimal_, value)) return value;
    if (double usual = 0; read_usual(cell, usual)) return usual;
    if (const std::optional<double> unusual = read_unusual(cell)) return {*unusual};
    return std::nullopt;
  }

  // For a cell that read() refused. `text_remedy` is for one that is no kind of number.
  Error error(std::string_view cell, std::string_view column, std::string_view place,
              std::string_view text_remedy) const;

 private:
  bool read_usual(std::string_view cell, double& value) const;
  std::optional<double> read_unusual(std::string_view cell);

  char decimal_ = 0;  // 0 until a cell shows it
  bool thousands_ = false;
  bool doubts_point_ = false;  // 1.234 may be a thousand and more
};

Error infinite_value(std::string_view column, std::string_view place);

}  // namespace nestim
