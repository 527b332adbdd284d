#include <fmt/format.h>

#include <nestim/formula/conditions.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/objective.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/model/problem/typed_density.hpp>
#include <nestim/registry/options.hpp>
#include <nestim/registry/variables.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

class ObjectiveCompiler {
 public:
  ObjectiveCompiler(const Plan& plan, const Registry& registry)
      : plan_(plan), registry_(registry) {}

  Problem compile() {
    const ModelPlan& model = plan_.model;
    problem_.distribution = typed_density();
    PlainObjective objective{.is_squares = !model.residuals.empty()};
    const std::string_view key = objective.is_squares ? "residuals" : "minimize";
    std::vector<Formula> terms;
    for (const std::string& text : objective.is_squares ? model.residuals : model.minimize)
      terms.push_back(
          expanded(parse_formula(text, place_of_item(plan_, key, terms.size())), plan_, used_));
    for (const auto& [name, settings] : plan_.parameters)
      if (std::vector<std::string> unused; !settings.formula.empty())
        problem_.definitions.emplace_back(name,
                                          expanded(formula_of_column(name, false), plan_, unused));
    for (const Formula& term : terms) note_names(term);
    if (terms.empty()) {
      load_plugin(objective);
    } else {
      // A variable may stand in the constraints alone.
      for (std::size_t j = 0; j < model.constraints.size(); ++j)
        for (const ConstraintFormula& each :
             parse_constraints(model.constraints[j], place_of_item(plan_, "constraints", j)))
          note_names(expanded(each.excess, plan_, used_));
      add_parameters();
      problem_.name = model.minimize.size() == 1 ? model.minimize[0] : std::string(key);
    }
    check_settings();
    if (!model.residuals.empty() && model.constraints.empty()) mark_linear(terms);
    for (std::size_t k = 0; k < terms.size(); ++k)
      objective.terms.push_back(term_of(terms[k], problem_, place_of_item(plan_, key, k)));
    problem_.objective = std::make_shared<PlainObjective>(std::move(objective));
    add_constraints(plan_, {&problem_, 1}, {});
    return std::move(problem_);
  }

 private:
  void note_names(const Formula& formula) {
    if (has_condition(formula))
      throw Error(plan_.place("model"), "an objective cannot hold a condition",
                  "Join its pieces with min, max or abs, or state the condition in `constraints`.");
    for (const Symbol& symbol : formula.symbols) add_once(variables_, symbol.name);
    check_count(variables_.size());
  }

  void check_count(std::size_t count) const {
    if (count > most_dense_coefficients)
      throw Error(plan_.place("model"),
                  fmt::format("the objective has more than the limit of {} parameters",
                              most_dense_coefficients));
  }

  // In the order of [parameters], and then of their first use.
  void add_parameters() {
    if (variables_.empty())
      throw Error(plan_.place("model"), "the objective has no parameter in it",
                  "Every name in it is one, as x is in (x - 1)^2.");
    std::ranges::stable_sort(variables_, {}, [&](const std::string& name) {
      return std::ranges::find(plan_.parameters, name, &Entries<ParameterPlan>::value_type::first);
    });
    for (const std::string& name : variables_)
      apply_settings(problem_.parameters.emplace_back(Parameter{.name = name}), plan_, registry_);
  }

  // Those in which all residuals are linear together, so that a search can solve for them.
  void mark_linear(std::span<const Formula> residuals) {
    const auto is_linear = [&](const Formula& residual) {
      std::vector<std::size_t> chosen;
      for (std::size_t k = 0; k < residual.symbols.size(); ++k)
        if (problem_.parameters[*parameter_named(problem_, residual.symbols[k].name)].linear)
          chosen.push_back(k);
      return linear_symbols(residual, chosen).size() == chosen.size();
    };
    for (Parameter& parameter : problem_.parameters) {
      parameter.linear = !residuals.empty() && !parameter.fixed;
      parameter.linear = parameter.linear && std::ranges::all_of(residuals, is_linear);
    }
    // That doubles the evaluations of each step, which it takes a good share of them to repay.
    constexpr std::ptrdiff_t least_share = 3;  // one in so many
    if (least_share * std::ranges::count(problem_.parameters, true, &Parameter::linear) <
        std::ssize(problem_.parameters))
      for (Parameter& parameter : problem_.parameters) parameter.linear = false;
  }

  void load_plugin(PlainObjective& objective) {
    const PluginPlan& named = plan_.model.objective;
    const std::string place = plan_.place("model.objective");
    objective.plugin = registry_.objective(named.name, place);
    objective.options =
        option_values(named.name, named.options, objective.plugin.library->options(), place);
    objective.is_squares = (objective.plugin->flags & NESTIM_SUM_OF_SQUARES) != 0;
    problem_.name = objective.plugin.name;

    const PluginInstance instance = make_objective(objective.plugin, objective.options, place);
    const std::span variables = variables_of(objective.plugin, instance, place);
    check_count(variables.size());
    for (const auto& [name, start, lower, upper] : variables) {
      Parameter& parameter =
          problem_.parameters.emplace_back(Parameter{.name = name, .bounds = {lower, upper}});
      if (!std::isnan(start)) parameter.start = start;
      apply_settings(parameter, plan_, registry_);
      // An infinite bound in the plan lifts the plugin's.
      if (const ParameterPlan* settings = settings_of(plan_, name))
        parameter.bounds = {settings->lower.value_or(lower), settings->upper.value_or(upper)};
      if (!(parameter.bounds.lower <= parameter.bounds.upper))
        throw Error(plan_.place("parameters." + parameter.name),
                    fmt::format("the bounds of '{}' leave it no value: {} to {}", name,
                                parameter.bounds.lower, parameter.bounds.upper),
                    "The plugin has bounds of its own. Give both `lower` and `upper`.");
      if (parameter.bounds.lower == parameter.bounds.upper && !parameter.fixed)
        parameter.fixed = parameter.bounds.lower;
      variables_.push_back(parameter.name);
    }
  }

  void check_settings() const {
    for (const auto& [name, settings] : plan_.parameters) {
      const std::string place = plan_.place("parameters." + name);
      const bool is_variable = std::ranges::count(variables_, name) > 0;
      if (!settings.reference.empty())
        throw Error(place, "`reference` needs data, and an objective has none", "Remove it.");
      if (settings.prior || !settings.per.empty())
        throw Error(place,
                    fmt::format("`{}` needs data, and an objective has none",
                                settings.prior ? "prior" : "per"),
                    "Remove it.");
      if (is_variable && !settings.formula.empty())
        throw Error(place, "a variable of a compiled objective cannot have a formula",
                    "State it as an equality in `constraints`.");
      if (!is_variable && std::ranges::count(used_, name) == 0 &&
          (settings.formula.empty() || plan_.model.objective.name.empty()))
        throw Error(place, fmt::format("the objective has no parameter '{}'", name),
                    suggestion(name, variables_));
    }
  }

  const Plan& plan_;
  const Registry& registry_;
  Problem problem_;
  std::vector<std::string> variables_, used_;  // the latter have formulas
};

}  // namespace

Problem compile_objective(const Plan& plan, const Registry& registry) {
  return ObjectiveCompiler(plan, registry).compile();
}

}  // namespace nestim
