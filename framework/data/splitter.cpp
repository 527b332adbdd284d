#include <algorithm>
#include <utility>

#include <nestim/data/cell.hpp>
#include <nestim/data/cell_ends.hpp>
#include <nestim/data/input.hpp>
#include <nestim/data/splitter.hpp>

namespace nestim {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

// Spares nearly every cell the search for wide spaces.
inline std::string_view trimmed_cell(const char* begin, const char* end) {
  const auto is_visible_ascii = [](char c) { return static_cast<signed char>(c) > ' '; };
  const std::string_view cell(begin, end);
  return cell.empty() || (is_visible_ascii(*begin) && is_visible_ascii(end[-1])) ? cell
                                                                                 : trimmed(cell);
}

// Spreadsheets write a failed formula as a cell that starts with #.
bool starts_with_error_value(std::string_view text) {
  constexpr std::array values{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(values, [&](const char* value) { return text.starts_with(value); });
}

// Fills the cells from a plain row, and gives its end. Null for any other row, and for one that
// comes within a stretch of `limit`.
inline const char* split_plain(const char* at, const char* limit, char separator,
                               std::span<std::string_view> cells) {
  // Padding, quotes, comments, line ends and bytes beyond ASCII are all below '$'.
  const auto is_stop = [own = static_cast<signed char>(separator)](auto c) {
    return (c < '$') | (c == own);
  };
  std::string_view* cell = cells.data();
  std::size_t quotes = 0;  // in the present cell
  for (const char* stretch = at; limit - stretch >= std::ptrdiff_t{stretch_bytes};
       stretch += stretch_bytes) {
    for (std::uint64_t stops = marks_in(stretch, is_stop); stops != 0; stops &= stops - 1) {
      const char* const stop = stretch + std::countr_zero(stops);
      if (*stop == '"') [[unlikely]] {
        ++quotes;
        continue;
      }
      *cell = {at, stop};
      if (quotes != 0) [[unlikely]] {
        if (std::exchange(quotes, 0) != 2 || *at != '"' || stop[-1] != '"') return nullptr;
        *cell = {at + 1, stop - 1};
      }
      if (cell++ == &cells.back()) return is_line_end(*stop) ? stop : nullptr;
      if (*stop != separator) return nullptr;
      at = stop + 1;
    }
  }
  return nullptr;
}

}  // namespace

void Splitter::start(std::string_view text, std::size_t line, bool is_last) {
  begin_ = at_ = text.data();
  end_ = begin_ + text.size();
  line_ = line;
  is_last_ = is_last;
  unescaped_.clear();
}

bool Splitter::next(Record& record) {
  if (at_ == end_) return false;
  record.cells.clear();
  record.line = line_;
  record.has_open_quote = has_quotes_ = false;
  const char* at = after_padding(at_);
  const bool is_comment = *at == '#' && !starts_with_error_value({at, end_});
  at = is_comment ? std::find_if(at, end_, is_line_end) : split(at, record);
  if (!at) return false;
  record.text = {at_, at};
  if (has_quotes_) line_ += count_line_ends(record.text);
  end_line(at);
  return true;
}

std::size_t Splitter::take_plain(std::span<Record> batch, std::size_t width) {
  if (separator_ == ' ' || separator_ == '#') return 0;  // they also pad, or begin a comment
  const std::size_t first_line = line_;
  for (Record& record : batch) {
    const char* const end =
        record.cells.size() == width ? split_plain(at_, end_, separator_, record.cells) : nullptr;
    if (!end) break;
    record.text = {at_, end};
    if (record.cells.back().empty() && record.is_blank()) break;
    record.line = line_;
    record.has_open_quote = false;
    end_line(end);
  }
  return line_ - first_line;
}

bool Splitter::skip_line() {
  if (at_ == end_) return false;
  end_line(std::find_if(at_, end_, is_line_end));
  return true;
}

Record Splitter::split_comment(const Record& comment) {
  Record record = comment;
  const char* at = comment.text.data() + comment.text.find('#') + 1;
  // Quotes must not reach past the comment's own line.
  const char* const end = std::exchange(end_, comment.text.data() + comment.text.size() + 1);
  const bool is_last = std::exchange(is_last_, true);

  split(at, record);
  end_ = end;
  is_last_ = is_last;

  return record;
}

// The text ends with a line end, which stops every scan.
inline const char* Splitter::split(const char* at, Record& record) {
  // A local, so that it stays in registers.
  CellEnds ends(separator_, {at, end_});
  for (;; ++at) {
    // Padding, quotes and comments all start with a character up to '#'.
    const auto [stop, is_bare] = *at > '#' ? Opening{at, true} : open_unusual(at, record);
    at = stop;
    if (is_bare) {
      at = ends.take_from(stop);
      const std::string_view cell = trimmed_cell(stop, at);
      record.cells.emplace_back(cell.data(), cell.size());
    }
    if (!at || is_line_end(*at)) return at;
  }
}

Splitter::Opening Splitter::open_unusual(const char* at, Record& record) {
  at = after_padding(at);
  const bool is_over = separator_ == ' ' && !record.cells.empty() &&
                       (is_line_end(*at) || (*at == '#' && at[1] == ' '));
  if (is_over) return {std::find_if(at, end_, is_line_end), false};
  const Quote quote = *at == '"' ? take_quoted(at, record) : Quote::stray;
  if (quote == Quote::open && !is_last_) return {nullptr, false};
  return {at, quote != Quote::closed};
}

Splitter::Quote Splitter::take_quoted(const char*& at, Record& record) {
  const char* close = std::find(at + 1, end_, '"');
  bool has_doubled = false;
  for (; close != end_ && close[1] == '"'; has_doubled = true)
    close = std::find(close + 2, end_, '"');
  if (close == end_) {
    record.has_open_quote = true;
    return Quote::open;
  }
  const char* const after = separator_ == ' ' ? close + 1 : after_padding(close + 1);
  if (CellEnds::includes(separator_, static_cast<signed char>(*after)) == 0) {
    if (std::any_of(at, close, is_line_end)) record.has_open_quote = true;
    return Quote::stray;
  }

  std::string_view cell = trimmed_cell(at + 1, close);
  if (has_doubled) {
    std::string& single = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) single += cell[i];
    cell = single;
  }
  record.cells.push_back(cell);
  has_quotes_ = true;
  at = after;
  return Quote::closed;
}

const char* Splitter::after_padding(const char* at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  return at;
}

inline void Splitter::end_line(const char* at) {
  at_ = at + (*at == '\r' && at + 1 != end_ && at[1] == '\n' ? 2 : 1);
  ++line_;
}

}  // namespace nestim
