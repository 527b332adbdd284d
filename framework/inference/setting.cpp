#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <nestim/inference/setting.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool is_level(const Setting::Level& level, std::string_view label) {
  if (const auto* number = std::get_if<double>(&level)) return number_in(label) == *number;
  return same_label(std::get<std::string>(level), label, Spelling::exact);
}

}  // namespace

Setting compile_setting(const Plan& plan, const Columns& columns) {
  Setting setting{{std::vector(columns.predictors.size(), not_a_number)}};
  setting.levels.assign(columns.factors.size(), {std::nullopt});
  std::vector<std::string> known = columns.predictors;
  known.insert(known.end(), columns.factors.begin(), columns.factors.end());
  if (!columns.sigma.empty()) known.push_back(columns.sigma);

  for (const FamilyInput& input : columns.inputs) {
    const bool is_open = !input.column.empty() && !input.is_choice;
    setting.inputs.push_back(is_open ? not_a_number : input.value);
    if (is_open) known.push_back(input.column);
  }

  for (const auto& [typed, at] : plan.inference.at) {
    const Setting::Level& value = at.values.front();
    const std::string place = plan.place("inference.at." + typed);
    const std::optional<std::string> column = find_column(typed, known);
    if (!column)
      throw Error(place, fmt::format("the model does not depend on a column '{}'", typed),
                  known.empty() ? "It has no covariates: remove `at`." : suggestion(typed, known));
    const auto number = [&, &given = value] {
      if (const double* found = std::get_if<double>(&given)) return *found;
      throw Error(place, fmt::format("the covariate '{}' needs a number, not text", *column));
    };
    for (std::size_t i = 0; i < columns.predictors.size(); ++i)
      if (columns.predictors[i] == *column) setting.predictors[i] = number();
    for (std::size_t i = 0; i < columns.factors.size(); ++i)
      if (columns.factors[i] == *column) setting.levels[i][0] = value;
    for (std::size_t i = 0; i < columns.inputs.size(); ++i)
      if (columns.inputs[i].column == *column && !columns.inputs[i].is_choice)
        setting.inputs[i] = number();
    if (columns.sigma == *column) setting.sigma = number();
  }
  return setting;
}

std::vector<Setting> points_of(const Setting& setting, const Columns& /*columns*/) {
  return {setting};
}

void check_levels(const Setting& setting, const Plan& plan, const Columns& columns,
                  const Table& table) {
  for (std::size_t i = 0; i < columns.factors.size(); ++i) {
    const std::optional<Setting::Level>& level = setting.levels[i][0];
    if (!level) continue;
    const std::vector<std::string>& labels = table.factor(columns.factors[i]).levels;
    if (std::ranges::any_of(labels, [&](auto& label) { return is_level(*level, label); })) continue;
    const std::string typed = std::visit([](auto& as) { return fmt::format("{}", as); }, *level);
    throw Error(plan.place("inference.at." + columns.factors[i]),
                fmt::format("the column '{}' has no level '{}'", columns.factors[i], typed),
                suggestion(typed, labels));
  }
}

std::string_view level_of(const Problem& problem, const Coefficient& coefficient) {
  const std::size_t first = problem.parameters[coefficient.parameter].name.size() + 1;
  return std::string_view(coefficient.name).substr(first, coefficient.name.size() - first - 1);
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
      if (!factor) return true;
      const std::optional<Setting::Level>& level = setting.levels[*factor][0];
      return !level || is_level(*level, level_of(problem, coefficient));
    };
    if (std::ranges::all_of(coefficients, is_within) && seen.insert(coefficients).second)
      cells.push_back(cell);
  }
  return cells;
}

}  // namespace nestim
