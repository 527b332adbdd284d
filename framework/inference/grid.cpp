#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/grid.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

bool is_level(const Setting::Level& level, std::string_view label) {
  if (const auto* number = std::get_if<double>(&level)) return number_in(label) == *number;
  return same_label(std::get<std::string>(level), label, Spelling::exact);
}

template <class Item>
const Item* item_named(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

std::vector<std::string> ingredients_of(const std::string& column, const Columns& columns) {
  if (const Indicator* indicator = item_named(columns.indicators, column))
    return {indicator->column};
  std::vector<std::string> names;
  if (const ComputedColumn* computed = item_named(columns.computed, column))
    for (const Symbol& symbol : computed->formula.symbols)
      names.push_back(symbol.is_indicator() ? symbol.column : symbol.name);
  return names;
}

// To one value, or to a list.
bool is_set(const std::string& column, const Setting& setting) {
  return find_entry(setting.values, column) || find_entry(setting.lists, column);
}

double given_number(const std::string& column, const Setting& setting) {
  const double* const number = std::get_if<double>(find_entry(setting.values, column));
  return number ? *number : not_a_number;
}

}  // namespace

std::vector<std::string> settable_columns(const Columns& columns) {
  std::vector<std::string> used = columns.predictors;
  for (const std::vector<std::string>& names : columns.factor_columns)
    used.insert(used.end(), names.begin(), names.end());
  if (!columns.sigma.empty()) used.push_back(columns.sigma);
  for (const FamilyInput& input : columns.inputs)
    if (!input.column.empty() && !input.is_choice) used.push_back(input.column);

  std::vector<std::string> known;
  const auto add = [&](const std::string& name) {
    if (!item_named(columns.indicators, name) && std::ranges::count(known, name) == 0)
      known.push_back(name);
  };
  for (const std::string& column : used) {
    add(column);
    std::ranges::for_each(ingredients_of(column, columns), add);
  }
  return known;
}

std::vector<std::string> sources_of(const std::string& column, const Setting& setting,
                                    const Columns& columns) {
  if (is_set(column, setting)) return {column};
  std::vector<std::string> sources = ingredients_of(column, columns);
  return sources.empty() ? std::vector{column} : sources;
}

std::optional<std::string> column_tied_to(const std::string& column, const Columns& columns) {
  const std::vector<std::string> own = sources_of(column, {}, columns);
  std::vector<std::string> others = columns.predictors;
  for (const std::vector<std::string>& names : columns.factor_columns)
    others.insert(others.end(), names.begin(), names.end());
  for (const std::string& other : others)
    if (own.size() == 1 && other != column && sources_of(other, {}, columns) == own) return other;
  return std::nullopt;
}

bool is_given_twice(const std::string& column, const Setting& setting, const Columns& columns) {
  const auto is_wasted = [&](const std::string& name) {
    return is_set(name, setting) && std::ranges::count(columns.predictors, name) == 0;
  };
  const std::vector<std::string> ingredients = ingredients_of(column, columns);
  return is_set(column, setting) && !ingredients.empty() &&
         std::ranges::all_of(ingredients, is_wasted);
}

double has_label_at(const std::string& column, std::string_view label, const Setting& setting) {
  const Setting::Level* const level = find_entry(setting.values, column);
  return level ? static_cast<double>(is_level(*level, label)) : not_a_number;
}

double number_at(const std::string& column, const Setting& setting, const Columns& columns) {
  if (const Indicator* indicator = item_named(columns.indicators, column))
    return has_label_at(indicator->column, indicator->label, setting);
  const ComputedColumn* const computed = item_named(columns.computed, column);
  if (!computed || is_set(column, setting)) return given_number(column, setting);
  std::vector<double> values;
  for (const Symbol& symbol : computed->formula.symbols) {
    values.push_back(symbol.is_indicator() ? has_label_at(symbol.column, symbol.label, setting)
                                           : given_number(symbol.name, setting));
    if (std::isnan(values.back())) return not_a_number;
  }
  return computed->formula.evaluate(values);
}

std::string text_of(const Setting::Level& level) {
  return std::visit([](const auto& as) { return fmt::format("{}", as); }, level);
}

// A label may have commas of its own, so each way of cutting the level is tried.
std::optional<std::vector<std::string>> labels_within(
    std::string_view level, std::span<const std::optional<Setting::Level>> given) {
  const auto agrees = [&](std::string_view label) {
    return !given[0] || is_level(*given[0], label);
  };
  if (given.size() == 1)
    return agrees(level) ? std::optional(std::vector{std::string(level)}) : std::nullopt;
  for (auto cut = level.find(','); cut != std::string_view::npos; cut = level.find(',', cut + 1)) {
    if (!agrees(level.substr(0, cut))) continue;
    if (auto labels = labels_within(level.substr(cut + 1), given.subspan(1))) {
      labels->emplace(labels->begin(), level.substr(0, cut));
      return labels;
    }
  }
  return std::nullopt;
}

}  // namespace nestim
