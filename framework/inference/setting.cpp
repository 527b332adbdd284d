#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/inference/grid.hpp>
#include <nestim/inference/setting.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

void apply_values(Setting& setting, const Columns& columns) {
  const auto number = [&](const std::string& name) { return number_at(name, setting, columns); };
  setting.predictors.clear();
  for (const std::string& column : columns.predictors) setting.predictors.push_back(number(column));
  setting.inputs.clear();
  for (const FamilyInput& input : columns.inputs)
    setting.inputs.push_back(input.column.empty() || input.is_choice ? input.value
                                                                     : number(input.column));
  if (!columns.sigma.empty()) setting.sigma = number(columns.sigma);
  setting.levels.clear();
  for (const std::vector<std::string>& names : columns.factor_columns) {
    auto& levels = setting.levels.emplace_back();
    for (const std::string& column : names) {
      auto& level = levels.emplace_back();
      if (const Setting::Level* given = find_entry(setting.values, column))
        level = *given;
      else if (const double computed = number(column); !std::isnan(computed))
        level = computed;
    }
  }
}

bool is_read_as_number(const std::string& column, const Columns& columns) {
  const auto computes_with = [&](const ComputedColumn& computed) {
    return std::ranges::count(computed.formula.symbols, column, &Symbol::name) > 0;
  };
  return std::ranges::count(columns.predictors, column) > 0 || column == columns.sigma ||
         std::ranges::count(columns.inputs, column, &FamilyInput::column) > 0 ||
         std::ranges::any_of(columns.computed, computes_with);
}

}  // namespace

Setting compile_setting(const Plan& plan, const Columns& columns) {
  Setting setting;
  const std::vector<std::string> known = settable_columns(columns);
  for (const auto& [typed, at] : plan.inference.at) {
    const std::string place = plan.place("inference.at." + typed);
    const std::string name = find_column(typed, known).value_or(typed);
    if (find_entry(setting.values, name) || find_entry(setting.lists, name))
      throw Error(place, fmt::format("`at` gives the column '{}' twice", name));
    const auto is_text = [](const Setting::Level& value) { return value.index() != 0; };
    if (is_read_as_number(name, columns) && std::ranges::any_of(at.values, is_text))
      throw Error(place, fmt::format("the covariate '{}' needs a number, not text", name));
    if (at.is_list)
      setting.lists.emplace_back(name, at.values);
    else
      setting.values.emplace_back(name, at.values.front());
  }
  for (const ComputedColumn& computed : columns.computed)
    if (is_given_twice(computed.name, setting, columns))
      throw Error(plan.place("inference.at." + computed.name),
                  fmt::format("`at` gives both '{}' and what it is computed from", computed.name),
                  "Leave out one of the two.");
  apply_values(setting, columns);
  return setting;
}

std::vector<Setting> points_of(const Setting& setting, const Columns& columns) {
  std::vector<Setting> points{setting};
  points.front().lists.clear();
  for (const auto& [name, values] : setting.lists) {
    std::vector<Setting> finer;
    for (const Setting& point : points)
      for (const Setting::Level& value : values) {
        Setting& next = finer.emplace_back(point);
        next.values.emplace_back(name, value);
        next.label += (next.label.empty() ? "" : ",") + text_of(value);
      }
    points = std::move(finer);
  }
  for (Setting& point : points) apply_values(point, columns);
  return points;
}

void check_levels(const Setting& setting, const Plan& plan, const Columns& columns,
                  const Table& table) {
  const auto check = [&](const std::string& column, const std::optional<Setting::Level>& level) {
    const bool is_label = std::ranges::count(columns.predictors, column) == 0 ||
                          std::ranges::count(columns.factor_columns, std::vector{column}) > 0;
    if (!is_label || !table.has_factor(column)) return;
    const std::vector<std::string>& labels = table.factor(column).levels;
    const auto is_meant = [&](const std::string& label) {
      return labels_within(label, {&level, 1}).has_value();
    };
    if (std::ranges::any_of(labels, is_meant)) return;
    throw Error(plan.place("inference.at." + column),
                fmt::format("the column '{}' has no level '{}'", column, text_of(*level)),
                suggestion(text_of(*level), labels));
  };
  const std::vector<std::string> known = settable_columns(columns);
  for (const std::string& column : known) {
    if (const Setting::Level* level = find_entry(setting.values, column)) check(column, *level);
    if (const auto* list = find_entry(setting.lists, column))
      for (const Setting::Level& level : *list) check(column, level);
  }
}

std::vector<std::size_t> cells_within(const Setting& setting, const Problem& problem,
                                      const Layout& layout,
                                      std::span<const std::size_t> parameters) {
  std::vector<std::size_t> cells;
  std::set<std::vector<std::size_t>> seen;
  for (std::size_t cell = 0; cell < layout.cells.size(); ++cell) {
    std::vector<std::size_t> coefficients;
    for (const std::size_t parameter : parameters)
      coefficients.push_back(layout.cells[cell][parameter]);
    const auto is_within = [&](std::size_t index) {
      const Coefficient& coefficient = layout.coefficients[index];
      const std::optional<std::size_t> factor = problem.parameters[coefficient.parameter].factor;
      return !factor || labels_within(level_of(problem, coefficient), setting.levels[*factor]);
    };
    if (std::ranges::all_of(coefficients, is_within) && seen.insert(coefficients).second)
      cells.push_back(cell);
  }
  return cells;
}

}  // namespace nestim
