#include <fmt/format.h>

#include <nestim/formula/conditions.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/model/problem/constraints.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::vector<std::string> parameter_names(std::span<const Problem> models) {
  std::vector<std::string> names;
  for (const Problem& model : models)
    for (const Parameter& parameter : model.parameters) add_once(names, parameter.name);
  return names;
}

[[noreturn]] void refuse_name(const std::string& name, const std::string& place,
                              std::span<const Problem> models,
                              std::span<const std::string> columns) {
  if (std::ranges::count(columns, name) > 0)
    throw Error(place,
                fmt::format("'{}' is a column, and a constraint holds only parameters", name),
                "Write the value at which it is to hold, as in a + b*10 >= 0.");
  throw Error(place, fmt::format("the model has no parameter '{}' to constrain", name),
              suggestion(name, parameter_names(models)));
}

}  // namespace

std::string place_of_item(const Plan& plan, std::string_view key, std::size_t index) {
  return plan.place(fmt::format("model.{}.{}", key, index));
}

std::optional<std::size_t> parameter_named(const Problem& problem, std::string_view name) {
  for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
    const Parameter& parameter = problem.parameters[i];
    if (name == parameter.name || (parameter.factor && name.starts_with(parameter.name + "[")))
      return i;
  }
  return std::nullopt;
}

Expression term_of(Formula formula, const Problem& problem, const std::string& place) {
  std::vector<std::size_t> parameters;
  std::vector<std::string> names;
  for (const Symbol& symbol : formula.symbols) {
    parameters.push_back(*parameter_named(problem, symbol.name));
    names.push_back(symbol.name);
    if (const auto value = problem.parameters[parameters.back()].fixed)
      fix_symbol(formula, parameters.size() - 1, *value);
  }
  try {
    return {Tape(formula), std::move(parameters), std::move(names)};
  } catch (const Error& limit) {
    throw Error(place, limit.what(), "Split a long sum into a list of its terms.");
  }
}

std::vector<std::string> add_constraints(const Plan& plan, std::span<Problem> models,
                                         std::span<const std::string> columns) {
  std::vector<std::string> notes;
  for (std::size_t j = 0; j < plan.model.constraints.size(); ++j) {
    const std::string place = place_of_item(plan, "constraints", j);
    for (const ConstraintFormula& typed : parse_constraints(plan.model.constraints[j], place)) {
      std::vector<std::string> having;
      std::string unknown;
      for (Problem& model : models) {
        const Formula excess = with_definitions(typed.excess, model);
        if (excess.symbols.empty())
          throw Error(place, fmt::format("the constraint '{}' has no parameter in it", typed.text));
        const auto missing = std::ranges::find_if(excess.symbols, [&](const Symbol& symbol) {
          return !parameter_named(model, symbol.name);
        });
        if (missing != excess.symbols.end()) {
          unknown = missing->name;
          continue;
        }
        model.constraints.push_back(
            {term_of(excess, model, place), typed.text, typed.is_equality, typed.is_reversed});
        having.push_back(model.name);
      }
      if (having.empty()) refuse_name(unknown, place, models, columns);
      if (having.size() < models.size())
        notes.push_back(
            fmt::format("The constraint '{}' applies only to {}: the other distributions have no "
                        "such parameter.",
                        typed.text, list_in_words(having)));
    }
  }
  return notes;
}

bool is_constrained(const Plan& plan, std::string_view parameter) {
  for (std::size_t j = 0; j < plan.model.constraints.size(); ++j)
    for (const ConstraintFormula& typed :
         parse_constraints(plan.model.constraints[j], place_of_item(plan, "constraints", j)))
      if (std::ranges::count(typed.excess.symbols, parameter, &Symbol::name) > 0) return true;
  return false;
}

}  // namespace nestim
