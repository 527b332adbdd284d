#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/number.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

constexpr std::string_view digits = "0123456789";

struct Parsed {
  std::optional<double> value;
  bool has_thousands = false;
  bool out_of_range = false;
};

std::errc parse_whole(std::string_view text, double& value) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  // Words such as "nan(1)" are not numbers, and the missing ones are recognised elsewhere.
  return stop != end || std::isnan(value) ? std::errc::invalid_argument : error;
}

Parsed parse_plain(std::string_view text) {
  double value = 0;
  const std::errc error = parse_whole(text, value);
  if (error != std::errc()) return {.out_of_range = error == std::errc::result_out_of_range};
  return {value};
}

// The common case with a decimal comma, without allocating.
bool parse_plain_comma(std::string_view text, double& value) {
  std::array<char, 32> copy;
  if (text.size() > copy.size()) return false;
  std::ranges::transform(text, copy.begin(), [](char c) {
    if (c == '.') return '?';
    return c == ',' ? '.' : c;
  });
  return parse_whole({copy.data(), text.size()}, value) == std::errc();
}

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of(digits), text.size());
}

// Moves whole groups of thousands, as in 12,345,678, from the front of `text` to `plain`.
bool take_thousands(std::string_view& text, char decimal, std::string& plain) {
  const std::size_t lead = leading_digits(text);
  if (lead == 0 || lead > 3 || lead == text.size() || text[0] == '0') return false;
  std::string_view rest = text.substr(lead);
  const bool is_mark = rest[0] == (decimal == '.' ? ',' : '.') || rest[0] == '\'';
  const std::string_view gap = rest.substr(0, is_mark ? 1 : leading_space(rest));
  if (gap.empty() || gap == "\t") return false;
  std::string whole(text.substr(0, lead));
  while (rest.starts_with(gap) && leading_digits(rest.substr(gap.size())) == 3) {
    whole += rest.substr(gap.size(), 3);
    rest.remove_prefix(gap.size() + 3);
  }
  if (whole.size() == lead || (!rest.empty() && rest[0] != decimal)) return false;
  plain += whole;
  text = rest;
  return true;
}

Parsed parse(std::string_view text, char decimal) {
  std::string plain;
  if (text.starts_with('-') || text.starts_with(unicode_minus)) {
    plain = "-";
    text.remove_prefix(text[0] == '-' ? 1 : unicode_minus.size());
  } else if (text.starts_with('+') && !text.starts_with("+-") && !text.starts_with("+\u2212")) {
    text.remove_prefix(1);
  }
  const bool has_thousands = take_thousands(text, decimal, plain);
  if (decimal == ',' && text.find('.') != std::string_view::npos) return {};
  plain += text == "\u221E" ? "inf" : text;
  std::ranges::replace(plain, decimal, '.');
  if (const std::size_t minus = plain.find(unicode_minus); minus != std::string::npos)
    plain.replace(minus, unicode_minus.size(), "-");
  Parsed parsed = parse_plain(plain);
  parsed.has_thousands = has_thousands;
  return parsed;
}

// A cell read in both ways.
struct Readings {
  explicit Readings(std::string_view cell) : point(parse(cell, '.')), comma(parse(cell, ',')) {}

  bool differ() const { return point.value && comma.value && point.value != comma.value; }
  const Parsed& with(char decimal) const { return decimal == ',' ? comma : point; }

  Parsed point, comma;
};

}  // namespace

bool is_number(std::string_view cell) {
  return may_be_number(cell) &&
         (parse_plain(cell).value || parse(cell, '.').value || parse(cell, ',').value);
}

void NumberEvidence::add(std::string_view cell) {
  hundreds = hundreds || (cell.size() == 3 && leading_digits(cell) == 3);
  if (!may_be_number(cell) || leading_digits(cell) == cell.size()) return;
  const Readings readings(cell);
  if (readings.point.value.has_value() == readings.comma.value.has_value()) return;
  (readings.point.value ? point : comma) = true;
  thousands = thousands || readings.with(readings.point.value ? '.' : ',').has_thousands;
}

NumberReader::NumberReader(const NumberEvidence& column, const NumberEvidence& file, char separator)
    : doubts_point_(separator == ';' || file.comma || (separator != ',' && column.hundreds)) {
  const NumberEvidence& evidence = column.point || column.comma ? column : file;
  if (evidence.point == evidence.comma) return;
  // Between semicolons, 987 beside 1.234 weighs more than the points of other columns.
  if (evidence.point && !column.point && column.hundreds && separator == ';') return;
  decimal_ = evidence.point ? '.' : ',';
  thousands_ = column.thousands;
}

bool NumberReader::read_usual(std::string_view cell, double& value) const {
  if (decimal_ == ',') return parse_plain_comma(cell, value);
  return (decimal_ == '.' || cell.find('.') == std::string_view::npos) &&
         parse_whole(cell, value) == std::errc();
}

std::optional<double> NumberReader::read_unusual(std::string_view cell) {
  if (is_missing_number(cell)) return std::numeric_limits<double>::quiet_NaN();
  const Readings readings(cell);
  if (readings.point.value == readings.comma.value) return readings.point.value;
  if (decimal_ == 0) {
    if (readings.differ() && (readings.point.has_thousands || doubts_point_)) return {};
    decimal_ = readings.point.value ? '.' : ',';
  }
  const Parsed& parsed = readings.with(decimal_);
  if (parsed.has_thousands && readings.differ() && !thousands_) return {};
  return parsed.value;
}

Error NumberReader::error(std::string_view cell, std::string_view column, std::string_view place,
                          std::string_view text_remedy) const {
  if (!is_utf8_text(cell)) return undecodable_cell(cell, column, place);
  const std::string subject = fmt::format("{} in column {}", in_quotes(cell), in_quotes(column));
  const Readings readings(cell);
  if (readings.differ())
    return {
        place,
        fmt::format("{} could be {} or {}", subject, *readings.point.value, *readings.comma.value),
        R"(In [data], set decimal = "." for the first or decimal = "," for the second.)"};
  if (readings.point.value || readings.comma.value)
    return {place, fmt::format("{} does not fit the decimal mark '{}'", subject, decimal_),
            "Use one decimal mark throughout, or name the right one with decimal in [data]."};
  if (readings.point.out_of_range || readings.comma.out_of_range)
    return {place, subject + " is beyond the range of double precision",
            "Correct it, or change the units."};
  return {place, subject + " is not a number", text_remedy};
}

Error infinite_value(std::string_view column, std::string_view place) {
  return {place, fmt::format("column {} has an infinite value", in_quotes(column)),
          "Only the ends of an interval may be infinite. Correct it, or leave it out with where."};
}

}  // namespace nestim
