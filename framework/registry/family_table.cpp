#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include <fmt/format.h>

#include <nestim/registry/family_table.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

Defect end_defect(const nestim_distribution& family, const nestim_end& end) {
  if (end.kind > NESTIM_END_FUNCTION) return "an end of its support is of an unknown kind";
  if (end.kind == NESTIM_END_CONSTANT && !std::isfinite(end.value))
    return "a constant end of its support is not finite";
  if (end.kind == NESTIM_END_PARAMETER && end.parameter >= family.parameter_count)
    return "an end of its support is a parameter that it does not have";
  return first_missing(
      {{"end_rows", end.kind != NESTIM_END_FUNCTION || family.end_rows != nullptr}});
}

Defect support_defect(const nestim_distribution& family) {
  for (const nestim_end& end : family.ends)
    if (auto defect = end_defect(family, end)) return defect;
  const nestim_end& lower = family.ends[NESTIM_LOWER];
  const bool starts_at_first = lower.kind == NESTIM_END_PARAMETER && lower.parameter == 0;
  for (std::size_t k = 0; k < family.parameter_count; ++k)
    if (family.parameters[k].role == NESTIM_SHIFT && (k > 0 || !starts_at_first))
      return "its shift must be its first parameter, and the lower end of its support";
  return {};
}

Defect member_defect(const nestim_distribution& family) {
  const auto is_complete = [](const nestim_parameter& parameter) {
    return parameter.name != nullptr && parameter.role <= NESTIM_RATE &&
           parameter.lower < parameter.upper;
  };
  const auto is_name = [](const char* name) { return name != nullptr; };
  const auto is_within = [&](const nestim_component& component) {
    const auto has_its_parameter = [&](const nestim_end& end) {
      return end.kind != NESTIM_END_PARAMETER || end.parameter < family.parameter_count;
    };
    return std::size_t{component.first} + component.count <= family.parameter_count &&
           component.described < family.parameter_count &&
           std::ranges::all_of(component.ends, has_its_parameter);
  };
  return first_missing(
      {{"rows", family.rows != nullptr},
       {"parameters, each with a name, a role and a domain",
        all_present(family.parameters, family.parameter_count, is_complete)},
       {"data", all_present(family.data, family.data_count, is_name)},
       {"data, for its choice", family.choice_count == 0 || family.data_count > 0},
       {"conditional", family.conditional_mask == 0 || family.conditional != nullptr},
       {"penalty", family.penalty_mask == 0 || family.penalty != nullptr},
       {"components, each within the parameters",
        all_present(family.components, family.component_count, is_within)},
       {"shares", family.component_count == 0 || family.shares != nullptr},
       {"exchange", family.exchange_count == 0 || family.exchange != nullptr},
       {"is_out_of_order", family.exchange_count == 0 || family.is_out_of_order != nullptr}});
}

// A false claim would give least squares in silence, so a few rows are held to the normal's.
Defect gaussian_defect(const nestim_distribution& family) {
  constexpr double mean = 0.7;
  constexpr double sd = 1.9;
  constexpr std::array x{-11.0, 0.2, 3.0};
  const std::string claim = "it must drop `gaussian`, which makes a regression least squares:";
  if (family.parameter_count != 2 || family.data_count != 0)
    return claim + " its arguments are not just a mean and an sd";
  const std::array parameters{&mean, &sd};
  std::vector<double> scratch(family.scratch_size);
  const nestim_block block{
      .rows = x.size(), .x = x.data(), .parameters = parameters.data(), .scratch = scratch.data()};
  std::array<double, column_count(2, 2) * block_rows> columns;
  if (family.rows(family.context, NESTIM_LOG_PDF, &block, 0, columns.data()) != NESTIM_OK)
    return fmt::format("{} it has no density at a mean of {} and an sd of {}", claim, mean, sd);
  for (std::size_t row = 0; row < x.size(); ++row) {
    const double z = (x[row] - mean) / sd;
    const double due = -(z * z + std::log(2 * std::numbers::pi * sd * sd)) / 2;
    if (std::abs(columns[row] - due) < 1e-5) continue;
    return fmt::format(
        "{} its log-density of {} at {} = {} and {} = {} is {:.7g}, and the normal's is {:.7g}",
        claim, x[row], family.parameters[0].name, mean, family.parameters[1].name, sd, columns[row],
        due);
  }
  return {};
}

Defect unserved_in(const nestim_distribution& family) {
  const std::uint32_t end_flags = family.ends[NESTIM_LOWER].flags | family.ends[NESTIM_UPPER].flags;
  if (auto flags =
          unknown_flags(end_flags, NESTIM_END_IS_MODE | NESTIM_END_CLOSED | NESTIM_END_IS_ATOM))
    return flags;
  return unknown_flags(family.flags, NESTIM_HAS_CDF | NESTIM_GAUSSIAN | NESTIM_DISCRETE |
                                         NESTIM_NUMERICAL_CDF | NESTIM_LOCAL_ROLES);
}

}  // namespace

Defect FamilyTable::Form::read(const nestim_distribution& given) {
  if (given.size < offsetof(nestim_distribution, sum))
    return fmt::format("its nestim_distribution has size {}, too small to reach 'rows'",
                       given.size);
  table = completed(given);
  if (table.create != nullptr) {
    table = {.size = sizeof(table), .create = table.create};
    return {};
  }
  if (table.parameter_count < 1 || table.parameter_count > NESTIM_MAX_PARAMETERS) {
    return fmt::format("it has {} parameters, where 1 to {} are allowed", table.parameter_count,
                       int{NESTIM_MAX_PARAMETERS});
  }
  if (auto defect = first_missing({{"parameters", table.parameters != nullptr},
                                   {"parameter_size", table.parameter_size != 0}}))
    return defect;
  const auto* bytes = reinterpret_cast<const std::byte*>(table.parameters);
  parameters.resize(table.parameter_count);
  for (std::size_t k = 0; k < parameters.size(); ++k)
    parameters[k] =
        completed<nestim_parameter>(bytes + k * table.parameter_size, table.parameter_size);
  table.size = sizeof(table);
  table.parameter_size = sizeof(nestim_parameter);
  table.parameters = parameters.data();
  if (auto defect = member_defect(table)) return defect;
  if (auto defect = support_defect(table)) return defect;
  return (table.flags & NESTIM_GAUSSIAN) != 0 ? gaussian_defect(table) : Defect();
}

Defect FamilyTable::read(const nestim_distribution& given) {
  if (auto defect = plain_.read(given)) return defect;
  if (plain_.table.shifted == nullptr) return {};
  if (auto defect = shifted_.read(*plain_.table.shifted)) return defect;
  if (shifted_.table.create != nullptr) return "its shifted form has 'create'";
  plain_.table.shifted = &shifted_.table;
  shifted_.table.shifted = nullptr;
  return {};
}

Defect FamilyTable::unserved() const {
  if (auto feature = unserved_in(plain_.table)) return feature;
  return unserved_in(shifted_.table);
}

}  // namespace nestim
