#include <algorithm>
#include <charconv>
#include <cmath>

#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool is_signed_number(std::string_view text) {
  if (text.size() < 2 || (text[0] != '-' && text[0] != '+') || text[1] == '-') return false;
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), value);
  return error == std::errc{} && end == text.end() && std::isfinite(value);
}

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return !text.empty() && std::string_view("=+-@\t\r\n").find(text[0]) != std::string_view::npos &&
         !is_signed_number(text);
}

// Spreadsheets in some languages split at semicolons and tabs too.
bool needs_quotes(char c) {
  return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
}

}  // namespace

void CsvWriter::header(std::span<const std::string> theirs, std::span<const std::string_view> ours,
                       std::string_view prefix) {
  const auto among = [](const auto& names, std::string_view name) {
    return std::ranges::any_of(names,
                               [&](auto& other) { return equal_ignoring_case(name, other); });
  };
  for (std::string name : theirs) {
    if (among(ours, name))
      while (among(ours, name) || among(theirs, name)) name.insert(0, prefix);
    text(name);
  }
  for (const std::string_view name : ours) text(name);
  end_row();
}

CsvWriter& CsvWriter::text(std::string_view value) {
  const bool quoted = std::ranges::any_of(value, needs_quotes);
  if (quoted) row_ += '"';
  if (looks_like_formula(value)) row_ += '\'';
  if (quoted) {
    for (const char c : value) row_.append(c == '"' ? 2 : 1, c);
    row_ += '"';
  } else {
    row_ += value;
  }
  row_ += ',';
  return *this;
}

CsvWriter& CsvWriter::number(double value) {
  if (std::isfinite(value)) row_ += ExactNumber(value).text();
  row_ += ',';
  return *this;
}

void CsvWriter::end_row() {
  row_.back() = '\n';
  sink_(row_);
  row_.clear();
}

}  // namespace nestim
