#include <algorithm>
#include <map>
#include <vector>

#include <fmt/format.h>

#include <nestim/model/problem/levels.hpp>
#include <nestim/solve/references.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

using ParameterGroups = std::map<std::int64_t, std::vector<std::size_t>>;
constexpr std::int64_t not_added = -2;

// Parameters whose slopes are the same, but for their sign, are added to each other.
std::int64_t slope_in(const Curve& curve, std::size_t variable) {
  if (!curve.program) return not_added;
  const nestim_program program = curve.program->view();
  const std::int32_t node = program.outputs[1 + variable];
  if (node < 0) return not_added;
  const nestim_operation& slope = program.operations[node];
  if (slope.code == NESTIM_OP_CONSTANT) return -1;
  return slope.code == NESTIM_OP_NEGATE ? std::int64_t{slope.left} : node;
}

// Those of a curve that lie on the ridge with every free level, by their slope.
ParameterGroups groups_on_ridge(const Diagnosis& diagnosis, const Model& model,
                                const Curve& curve) {
  std::vector<bool> is_on_ridge(model.size());
  for (const Finding& finding : diagnosis.findings) is_on_ridge[finding.coefficient] = true;
  ParameterGroups by_slope;
  for (std::size_t k = 0; k < curve.parameters.size(); ++k) {
    std::vector<std::size_t> own = model.layout().coefficients_of(curve.parameters[k]);
    std::erase_if(own, [&](std::size_t i) { return model.parameter(i).fixed.has_value(); });
    if (!own.empty() && std::ranges::all_of(own, [&](auto i) { return is_on_ridge[i]; }))
      by_slope[slope_in(curve, k)].push_back(curve.parameters[k]);
  }
  ParameterGroups groups;
  for (const auto& [slope, parameters] : by_slope)
    for (const std::size_t parameter : parameters)
      groups[parameters.size() > 1 ? slope : not_added].push_back(parameter);
  return groups;
}

// Whether each level of one lies within a level of the other, which is none of its own columns. It
// then has a level too many in each of those.
bool is_nested(const Model& model, std::size_t inner, std::size_t outer) {
  const std::vector<Parameter>& parameters = model.problem().parameters;
  if (inner == outer || !parameters[inner].factor || !parameters[outer].factor) return false;
  if (parameters[inner].factor == parameters[outer].factor) return true;
  std::map<std::size_t, std::size_t> within;
  bool is_margin = true;
  for (const std::vector<std::size_t>& cell : model.layout().cells) {
    if (within.try_emplace(cell[inner], cell[outer]).first->second != cell[outer]) return false;
    const std::string_view whole =
        level_of(model.problem(), model.layout().coefficients[cell[inner]]);
    const std::string_view margin =
        level_of(model.problem(), model.layout().coefficients[cell[outer]]);
    for (const std::string_view part : between_commas(margin))
      is_margin &= whole != margin && std::ranges::count(between_commas(whole), part) > 0;
  }
  return !is_margin;
}

// One of a group may keep all its values: an intercept, or else the first that is no interaction.
std::vector<std::size_t> surplus_in(const Model& model, std::vector<std::size_t> group) {
  const auto columns_of = [&](std::size_t parameter) {
    if (!model.problem().parameters[parameter].factor) return std::size_t{0};
    const Coefficient& first = model.layout().coefficients[model.layout().cells[0][parameter]];
    return between_commas(level_of(model.problem(), first)).size();
  };
  std::ranges::stable_sort(group, {}, columns_of);
  std::vector<std::size_t> surplus;
  for (const std::size_t parameter : std::span(group).subspan(1)) {
    const auto overlaps = [&](std::size_t k) {
      return is_nested(model, parameter, k) || is_nested(model, k, parameter);
    };
    if (columns_of(parameter) == 0 || std::ranges::any_of(group, overlaps)) return {};
    surplus.push_back(parameter);
  }
  return surplus;
}

// A level held at 0 that leaves the others of its factor on the ridge must be a multiplier.
std::string remedy_for_zero(const Model& model, const std::vector<std::size_t>& group) {
  for (const std::size_t parameter : group)
    for (const std::size_t i : model.layout().coefficients_of(parameter))
      if (group.size() > 1 && model.parameter(i).fixed == 0.0)
        return fmt::format(
            R"({0} is held at 0, but it multiplies. Hold it at 1 instead, in [parameters] and )"
            R"(without `reference`: "{0}" = {{ fixed = 1 }}.)",
            model.name(i));
  return "";
}

struct ReferenceAdvice {
  std::vector<std::string> references, multipliers, absent;

  void add(const Model& model, std::size_t index, bool is_added) {
    const Parameter& parameter = model.problem().parameters[index];
    const std::vector<std::size_t> own = model.layout().coefficients_of(index);
    if (std::ranges::any_of(own, [&](auto i) { return model.parameter(i).fixed.has_value(); }))
      return;
    if (std::ranges::any_of(parameter.levels, &LevelSettings::is_reference)) {
      absent.push_back(parameter.name);
      return;
    }
    references.push_back(
        fmt::format(R"({} = {{ reference = "{}" }})", parameter.name,
                    level_of(model.problem(), model.layout().coefficients[own[0]])));
    if (!is_added)
      multipliers.push_back(fmt::format(R"("{}" = {{ fixed = 1 }})", model.name(own[0])));
  }
};

}  // namespace

std::string remedy_for_factors(const Diagnosis& diagnosis, const Model& model) {
  ReferenceAdvice advice;
  for (const Argument& argument : model.problem().arguments) {
    if (!argument.curve) continue;
    for (const auto& [slope, group] : groups_on_ridge(diagnosis, model, *argument.curve)) {
      if (std::string remedy = remedy_for_zero(model, group);
          slope == not_added && argument.curve->program && !remedy.empty())
        return remedy;
      for (const std::size_t parameter : surplus_in(model, group))
        advice.add(model, parameter, slope != not_added);
    }
    // A formula that names this one would only repeat the advice.
    if (!advice.references.empty() || !advice.absent.empty()) break;
  }
  if (!advice.absent.empty())
    return fmt::format("These rows lack the reference level of {}: choose one that they have.",
                       list_in_words(advice.absent));
  if (advice.references.empty()) return "";
  std::string text =
      fmt::format("The factors are redundant. Hold a level at 0, in [parameters]: {}.",
                  list_in_words(advice.references));
  if (advice.multipliers.empty()) return text;
  return fmt::format("{} Where it multiplies, hold it at 1 instead: {}.", text,
                     list_in_words(advice.multipliers));
}

}  // namespace nestim
