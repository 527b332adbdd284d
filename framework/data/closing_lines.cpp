#include <algorithm>
#include <string>

#include <nestim/data/cell.hpp>
#include <nestim/data/closing_lines.hpp>
#include <nestim/data/number.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
bool is_value(std::string_view cell) { return is_number(cell) || is_missing_number(cell); }

// A value may be mistyped, as 12x, or be a limit, as <0.5.
bool may_be_value(std::string_view cell) {
  constexpr std::size_t longest_prefix = 3;  // as in "<= 5"
  const std::string_view::iterator digit = std::ranges::find_if(cell, is_decimal_digit);
  const std::string_view prefix(cell.begin(), digit);
  return is_value(cell) || (digit != cell.end() && prefix.size() <= longest_prefix &&
                            std::ranges::none_of(prefix, is_ascii_letter));
}

// "END", "[EndOfFile]", ">>>>>End Data<<<<<"
bool announces_end(std::string_view text) {
  const std::string_view::iterator first = std::ranges::find_if(text, is_ascii_letter);
  const std::string word =
      lower_case({first, std::find_if_not(first, text.end(), is_ascii_letter)});
  return word == "end" || word == "eof" || word == "enddata" || word.starts_with("endof");
}

// NUL bytes that fill a block, or the Ctrl-Z of DOS.
bool is_padding(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) <= ' '; });
}

}  // namespace

bool RowShape::excludes(const Record& line) const {
  if (is_padding(line.text)) return true;
  // A lone quote may close a cell that began on a line above.
  if (is_numeric.empty() || std::ranges::count(line.text, '"') % 2 == 1) return false;
  const std::string_view first = line.cells.front();
  if (may_be_value(first)) return false;
  const std::size_t width = is_numeric.size();
  const bool is_short = line.cells.size() < width;
  const bool is_words = std::ranges::none_of(line.cells, is_number);
  if (is_words && announces_end(first) && (line.filled() == 1 || separator == ' ')) return true;
  // A label can be any word, and a digit may belong to a value after the wrong separator.
  if (!is_numeric.front())
    return is_short && std::ranges::none_of(line.text, is_decimal_digit) &&
           !std::ranges::all_of(first, is_ascii_letter);

  // Text in place of the first number may be a faulty value, so something else must be amiss too.
  if (is_short || first.ends_with(':')) return true;
  std::size_t texts = 0;
  for (std::size_t j = 1; j < width; ++j) texts += is_numeric[j] && !is_value(line.cells[j]);
  return texts > 0 && (line.filled() > width || (separator == ' ' && first != line.cells[1]));
}

std::string_view closing_lines(std::string_view text, const RowShape& shape) {
  Splitter splitter(shape.separator);
  Record line;
  std::size_t first = text.size();
  for (std::string_view above = text; !above.empty();) {
    const std::size_t start = above.substr(0, above.size() - 1).find_last_of("\r\n") + 1;
    splitter.start(above.substr(start), 1, true);
    splitter.next(line);
    above = above.substr(0, start);
    if (line.is_comment() || line.is_blank()) continue;
    if (!shape.excludes(line)) return text.substr(first);
    first = start;
  }
  return {};
}

}  // namespace nestim
