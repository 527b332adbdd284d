#include <algorithm>

#include <fmt/core.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/source.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::vector<std::string> in_any_case(std::string_view typed, std::span<const std::string> columns) {
  std::vector<std::string> matches;
  for (const std::string& column : columns)
    if (equal_ignoring_case(typed, column) && std::ranges::count(matches, column) == 0)
      matches.push_back(column);
  return matches;
}

std::string listed(std::vector<std::string> names, std::string_view last) {
  for (std::string& name : names) name = in_quotes(name);
  return list_in_words(names, last);
}

}  // namespace

std::optional<std::string> find_column(std::string_view typed,
                                       std::span<const std::string> columns) {
  if (std::ranges::find(columns, typed) != columns.end()) return std::string(typed);
  const std::vector<std::string> matches = in_any_case(typed, columns);
  if (matches.size() != 1) return {};
  return matches.front();
}

std::string require_column(std::string_view typed, const Source& source, std::string_view place) {
  const std::vector<std::string>& columns = source.columns();
  if (auto column = find_column(typed, columns)) return std::move(*column);
  std::vector<std::string> near = in_any_case(typed, columns);
  if (const auto nearest = nearest_name(typed, columns); nearest && near.empty()) near = {*nearest};
  std::string remedy = near.empty() ? fmt::format("It has {}.", listed(columns, "and"))
                                    : fmt::format("Did you mean {}?", listed(near, "or"));
  if (const std::string hint = source.layout_hint(); !hint.empty()) remedy += " " + hint;
  throw Error(place, fmt::format("there is no column {} in {}", in_quotes(typed), source.name()),
              remedy);
}

}  // namespace nestim
