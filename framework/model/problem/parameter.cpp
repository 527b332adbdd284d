#include <algorithm>

#include <fmt/format.h>

#include <nestim/model/problem/parameter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool has_symbol(const std::vector<Symbol>& symbols, std::string_view name) {
  return std::ranges::find(symbols, name, &Symbol::name) != symbols.end();
}

std::string in_words(Interval domain) {
  if (domain.upper == infinity) return fmt::format("above {}", domain.lower);
  if (domain.lower == -infinity) return fmt::format("below {}", domain.upper);
  return fmt::format("between {} and {}", domain.lower, domain.upper);
}

Prior compile_prior(const PriorPlan& plan, const Registry& registry, const std::string& place) {
  Prior prior{.distribution = registry.distribution(plan.distribution, place)};
  const std::span declared = prior.distribution.parameters();
  std::vector<std::string> names;
  for (const nestim_parameter& parameter : declared) names.emplace_back(parameter.name);
  for (const auto& [name, value] : plan.parameters)
    if (std::ranges::count(names, name) == 0)
      throw Error(place, fmt::format("'{}' has no parameter '{}'", plan.distribution, name),
                  suggestion(name, names));
  for (const nestim_parameter& parameter : declared) {
    const double* value = find_entry(plan.parameters, parameter.name);
    if (!value)
      throw Error(place, fmt::format("the prior gives no value for '{}'", parameter.name),
                  fmt::format("Give {}.", list_in_words(names)));
    check_in_domain(*value, "value", parameter.name, {parameter.lower, parameter.upper}, place);
    prior.parameters.push_back(*value);
  }

  prior.distribution.require_as_prior(place);
  return prior;
}

}  // namespace

const ParameterPlan* settings_of(const Plan& plan, std::string_view name) {
  return find_entry(plan.parameters, name);
}

Formula expanded(Formula formula, const Plan& plan, std::vector<std::string>& used) {
  for (std::size_t round = 0;; ++round) {
    bool changed = false;
    for (const auto& [name, settings] : plan.parameters) {
      if (settings.formula.empty() || !has_symbol(formula.symbols, name)) continue;
      const std::string place = plan.place("parameters." + name + ".formula");
      const Formula definition = parse_formula(settings.formula, place);
      if (round > plan.parameters.size() || has_symbol(definition.symbols, name))
        throw Error(place, fmt::format("the formula of '{}' depends on '{}' itself", name, name),
                    "Give the parameters in the formula names of their own.");
      formula = formula.substituted(name, definition);
      add_once(used, name);
      changed = true;
    }
    if (!changed) return formula;
  }
}

Formula with_definitions(Formula formula, const Problem& problem) {
  // A definition holds no other, so one pass over the typed names is enough.
  const std::vector<Symbol> typed = formula.symbols;
  for (const auto& [name, definition] : problem.definitions)
    if (has_symbol(typed, name)) formula = formula.substituted(name, definition);
  return formula;
}

void check_in_domain(double value, std::string_view what, std::string_view parameter,
                     Interval domain, std::string_view place) {
  if (value > domain.lower && value < domain.upper) return;
  throw Error(place, fmt::format("the {} {} is not possible for '{}'", what, value, parameter),
              domain.is_everything() ? "Give a finite number."
                                     : fmt::format("It must be {}.", in_words(domain)));
}

void apply_settings(Parameter& parameter, const Plan& plan, const Registry& registry) {
  const ParameterPlan* settings = settings_of(plan, parameter.name);
  if (!settings) return;
  const auto place = [&](std::string_view key) {
    return plan.place(fmt::format("parameters.{}.{}", parameter.name, key));
  };
  const auto check = [&](double value, std::string_view what, std::string_view key) {
    check_in_domain(value, what, parameter.name, parameter.domain, place(key));
    return value;
  };
  if (settings->start) parameter.start = check(*settings->start, "start", "start");
  if (settings->fixed) parameter.fixed = check(*settings->fixed, "fixed value", "fixed");
  // A bound at or beyond the edge of the domain adds nothing to it.
  if (settings->lower > parameter.domain.lower)
    parameter.bounds.lower = check(*settings->lower, "lower bound", "lower");
  if (settings->upper && *settings->upper < parameter.domain.upper)
    parameter.bounds.upper = check(*settings->upper, "upper bound", "upper");
  if (settings->prior) parameter.prior = compile_prior(*settings->prior, registry, place("prior"));
}

}  // namespace nestim
