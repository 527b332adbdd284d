// Cutting lines into cells. libcsv does this at about 200 MB/s before a cell is looked at, and
// knows neither runs of spaces nor line numbers.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nestim {

constexpr char no_separator = '\n';  // for a file of one column
constexpr std::size_t most_columns = 16384;

// One line, or several where a quoted cell holds line ends.
struct Record {
  std::string_view text;                // as in the file, without the last line end
  std::vector<std::string_view> cells;  // trimmed and unquoted; none in a comment
  std::size_t line = 0;
  bool has_open_quote = false;  // never closed, and so taken as text

  bool is_comment() const { return cells.empty(); }
  // A lone "" is not blank: it is how a file of one column writes a missing value.
  bool is_blank() const { return !is_comment() && filled() == 0 && text != "\"\""; }
  // The cells up to the last that is not empty.
  std::size_t filled() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

class Splitter {
 public:
  // ' ' means any run of spaces and tabs.
  explicit Splitter(char separator) : separator_(separator) {}

  // `text` is whole lines, from `line` on. Unless it `is_last`, more may close an open quote.
  void start(std::string_view text, std::size_t line, bool is_last);
  // False when no whole record is left. Cells last as long as the text and until the next start().
  bool next(Record& record);
  // The same, in half the time, for as many rows as are plain: `width` cells of ASCII without
  // spaces, not all empty. It fills only records that have so many already. Returns their number.
  std::size_t take_plain(std::span<Record> batch, std::size_t width);
  // Takes the next line whole.
  bool skip_line();
  // The cells of a comment, as if it were none.
  Record split_comment(const Record& comment);

  std::size_t consumed() const { return static_cast<std::size_t>(at_ - begin_); }
  std::size_t line() const { return line_; }

 private:
  enum class Quote { closed, stray, open };

  // Where a bare cell starts, or else where a cell that has been taken ends.
  struct Opening {
    const char* at;
    bool is_bare;
  };

  // Each returns where it stopped. Null if more text may close an open quote.
  const char* split(const char* at, Record& record);
  Opening open_unusual(const char* at, Record& record);
  Quote take_quoted(const char*& at, Record& record);
  const char* after_padding(const char* at) const;
  void end_line(const char* at);

  char separator_;

  const char* begin_ = nullptr;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::size_t line_ = 1;
  bool is_last_ = true;
  bool has_quotes_ = false;            // in the current record
  std::deque<std::string> unescaped_;  // cells that had doubled quotes
};

}  // namespace nestim
