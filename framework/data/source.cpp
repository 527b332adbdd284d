#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/source.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

std::vector<std::string> in_any_case(std::string_view typed, std::span<const std::string> columns) {
  std::vector<std::string> matches;
  const std::string normal = normal_form(typed);
  for (const std::string& column : columns)
    if ((is_ascii_text(column) ? equal_ignoring_case(normal, column)
                               : equal_ignoring_case(normal, normal_form(column))) &&
        std::ranges::count(matches, column) == 0)
      matches.push_back(column);
  return matches;
}

// What a name is in any encoding that extends ASCII: a ? stands for each run of other characters.
// The bytes of a header that are not text are spelt as escapes, such as \xb5.
std::string ascii_outline(std::string_view name) {
  std::string outline;
  while (!name.empty()) {
    const std::string_view piece = name.substr(0, name.starts_with("\\x") ? 4 : 1);
    name.remove_prefix(piece.size());
    if (piece.size() == 1 && is_ascii_text(piece))
      outline += lower_case(piece);
    else if (piece != "\\x00" && !outline.ends_with('?'))
      outline += '?';
  }
  return outline;
}

std::string listed(std::vector<std::string> names, std::string_view last) {
  for (std::string& name : names) name = in_quotes(name);
  return list_in_words(names, last);
}

}  // namespace

std::optional<std::string> find_column(std::string_view typed,
                                       std::span<const std::string> columns) {
  if (std::ranges::find(columns, typed) != columns.end()) return std::string(typed);
  const auto is_same = [normal = normal_form(typed)](const std::string& column) {
    return is_ascii_text(column) ? column == normal : normal_form(column) == normal;
  };
  if (const auto same = std::ranges::find_if(columns, is_same); same != columns.end()) return *same;
  const std::vector<std::string> matches = in_any_case(typed, columns);
  if (matches.size() != 1) return {};
  return matches.front();
}

void refuse_undecodable_column(std::string_view typed, const Source& source,
                               std::string_view place) {
  for (const std::string& column : source.columns())
    if (column.find("\\x") != std::string::npos && ascii_outline(column) == ascii_outline(typed))
      throw Error(place,
                  fmt::format("{} may be the column {} of {}, whose name is not UTF-8 text",
                              in_quotes(typed), in_quotes(column), source.name()),
                  save_as_utf8);
}

std::string require_column(std::string_view typed, const Source& source, std::string_view place) {
  const std::vector<std::string>& columns = source.columns();
  if (auto column = find_column(typed, columns)) return std::move(*column);
  refuse_undecodable_column(typed, source, place);
  std::vector<std::string> near = in_any_case(typed, columns);
  if (const auto nearest = nearest_name(typed, columns); nearest && near.empty()) near = {*nearest};
  std::string remedy = near.empty() ? fmt::format("It has {}.", listed(columns, "and"))
                                    : fmt::format("Did you mean {}?", listed(near, "or"));
  if (near.empty() && typed.find(',') != std::string_view::npos)
    remedy += R"( Several columns are a list: ["a", "b"].)";
  if (!std::isnan(number_in(typed))) remedy += " A column's name is needed here, not a number.";
  if (const std::string hint = source.layout_hint(); !hint.empty()) remedy += " " + hint;
  throw Error(place, fmt::format("there is no column {} in {}", in_quotes(typed), source.name()),
              remedy);
}

}  // namespace nestim
