#include <algorithm>
#include <charconv>
#include <cmath>

#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/sdk/plugin.hpp>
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
  if (sink_.frame) return keep(FrameColumn::Kind::text, not_a_number, value);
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
  if (sink_.frame)
    return keep(FrameColumn::Kind::number, std::isfinite(value) ? value : not_a_number);
  if (std::isfinite(value)) row_ += ExactNumber(value).text();
  row_ += ',';
  return *this;
}

CsvWriter& CsvWriter::figures(std::span<const NamedNumber> all) {
  for (const NamedNumber& figure : all) {
    number(figure.value);
    if (sink_.frame && figure.is_whole) cells_.back().kind = FrameColumn::Kind::whole;
  }
  return *this;
}

CsvWriter& CsvWriter::whole(std::uint64_t value) {
  if (sink_.frame) return keep(FrameColumn::Kind::whole, static_cast<double>(value));
  return text(std::to_string(value));
}

CsvWriter& CsvWriter::truth(std::optional<bool> value) {
  if (sink_.frame)
    return keep(FrameColumn::Kind::truth, value ? static_cast<double>(*value) : not_a_number);
  if (!value) return text("");
  return text(*value ? "true" : "false");
}

void CsvWriter::end_row() {
  if (sink_.frame) {
    add_to(*sink_.frame);
  } else {
    row_.back() = '\n';
    sink_(row_);
  }
  drop_row();
}

CsvWriter& CsvWriter::keep(FrameColumn::Kind kind, double number, std::string_view text) {
  cells_.push_back({kind, number, text.size()});
  row_ += text;
  return *this;
}

void CsvWriter::add_to(Frame& frame) {
  const bool is_header = frame.columns.empty();
  frame.columns.resize(cells_.size());
  codes_.resize(cells_.size());
  std::string_view texts = row_;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const std::string_view text = texts.substr(0, cells_[i].length);
    texts.remove_prefix(text.size());
    FrameColumn& column = frame.columns[i];
    if (is_header) {
      column.name = text;
      continue;
    }
    column.kind = cells_[i].kind;
    if (column.kind == FrameColumn::Kind::text) {
      column.texts.codes.push_back(code_of(text, i, column.texts));
    } else {
      column.numbers.push_back(cells_[i].number);
    }
  }
  if (!is_header) ++frame.rows;
}

std::uint32_t CsvWriter::code_of(std::string_view text, std::size_t column, Factor& texts) {
  if (text.empty()) return Factor::missing;
  if (!texts.levels.empty() && texts.levels.back() == text)
    return static_cast<std::uint32_t>(texts.levels.size() - 1);
  if (const auto known = codes_[column].find(text); known != codes_[column].end())
    return known->second;
  texts.levels.emplace_back(text);
  return codes_[column].emplace(text, texts.levels.size() - 1).first->second;
}

}  // namespace nestim
