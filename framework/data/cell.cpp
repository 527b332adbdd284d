#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

using namespace std::string_view_literals;

// The last is a byte-order mark, which joining files leaves in the middle of one.
constexpr std::array spaces{" "sv,      "\t"sv,     "\u00A0"sv, "\u202F"sv,
                            "\u2009"sv, "\u200B"sv, "\u3000"sv, "\uFEFF"sv};
constexpr std::array missing_labels{""sv, "NA"sv, "NaN"sv, "N/A"sv, "n/a"sv, "#N/A"sv, "<NA>"sv};
constexpr std::array other_missing_numbers{"-nan"sv, "null"sv, "."sv};
constexpr std::size_t longest_shown = 40;

std::size_t trailing_space(std::string_view text) {
  for (const std::string_view space : spaces)
    if (text.ends_with(space)) return space.size();
  return 0;
}

// Turns nearly every other cell away before the words are compared.
inline bool may_be_missing(std::string_view cell) {
  const char first = cell.empty() ? 'n' : cell[0];
  return cell.size() <= 4 && (first == 'n' || first == 'N' || first == '#' || first == '<' ||
                              first == '-' || first == '.');
}

}  // namespace

std::size_t leading_space(std::string_view text) {
  for (const std::string_view space : spaces)
    if (text.starts_with(space)) return space.size();
  return 0;
}

std::string_view trimmed(std::string_view text) {
  while (const std::size_t size = leading_space(text)) text.remove_prefix(size);
  while (const std::size_t size = trailing_space(text)) text.remove_suffix(size);
  return text;
}

bool is_missing_label(std::string_view cell) {
  return may_be_missing(cell) && std::ranges::find(missing_labels, cell) != missing_labels.end();
}

bool is_missing_number(std::string_view cell) {
  if (!may_be_missing(cell)) return false;
  const auto matches = [&](std::string_view word) { return equal_ignoring_case(cell, word); };
  return std::ranges::any_of(missing_labels, matches) ||
         std::ranges::any_of(other_missing_numbers, matches);
}

std::string excerpt(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && size < longest_shown)
    size += first_character(text.substr(size)).bytes;
  return printable(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", excerpt(text)); }

std::string place_of(std::string_view file, std::size_t line) {
  return fmt::format("{}:{}", file, line);
}

Error undecodable_cell(std::string_view cell, std::string_view column, std::string_view place) {
  return {place,
          fmt::format("{} in column {} is not UTF-8 text", in_quotes(cell), in_quotes(column)),
          save_as_utf8};
}

}  // namespace nestim
