#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include <nestim/formula/conditions.hpp>
#include <nestim/model/problem/builder.hpp>
#include <nestim/model/problem/constraints.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/link.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string columns_to_offer(const Formula& formula, const Source& source) {
  std::string remedy =
      fmt::format("The columns of {} are {}.", source.name(), list_in_words(source.columns()));
  if (formula.symbols.empty()) return "To hold a parameter at a number, give it `fixed` instead.";
  if (formula.nodes.size() == 1 && !nearest_name(formula.symbols[0].name, source.columns()))
    return "For one value in all rows, name a `distribution` and give no formula. " + remedy;
  for (const Symbol& symbol : formula.symbols)
    if (const auto column = nearest_name(symbol.name, source.columns());
        column && symbol.name.size() > 1)
      remedy += fmt::format(" Is '{}' meant to be '{}'?", symbol.name, *column);
  return remedy;
}

}  // namespace

Problem ProblemBuilder::build(Distribution distribution, const Description& description) {
  const DataPlan& data = plan_.data;
  problem_.distribution = std::move(distribution);
  problem_.kernels =
      static_cast<const ColumnKernels*>(registry_.kernels("columns").entry->functions);
  problem_.link = plan_.model.link;
  problem_.is_typed = description.log_density.has_value();
  problem_.has_row_windows = data.truncates_by_row();
  if (!problem_.has_row_windows)
    problem_.window = {data.truncate_lower.value_or(-infinity),
                       data.truncate_upper.value_or(infinity)};
  problem_.censored = data.event || data.interval || data.resolution;
  problem_.resolution = data.resolution.value_or(0);
  const bool gaussian = problem_.distribution.is_gaussian();
  if (!columns_.sigma.empty() && !gaussian)
    throw Error(plan_.place("data.sigma"),
                fmt::format("'{}' takes no known sigma", problem_.distribution.name),
                "Give its scale a formula of that column in [parameters] instead.");

  if (!data.response.empty()) response_.push_back(data.response);
  const std::size_t described = problem_.described_argument();
  std::optional<Argument> location;
  if (description.curve || description.formula || description.log_density)
    location = location_argument(description);
  has_location_ = location.has_value();
  taken_ = names_;

  for (std::size_t k = 0; k < problem_.distribution.parameters().size(); ++k) {
    // A formula's own `sd` or `scale` is not the distribution's.
    std::string name = problem_.distribution.parameters()[k].name;
    if (std::ranges::count(taken_, name) > 0) name.insert(0, "error_");

    if (location && k == described) {
      problem_.arguments.push_back(*location);
      continue;
    }
    const bool is_noise = gaussian && k == 1;
    if (is_noise) problem_.is_least_squares = is_least_squares(name);
    if (is_noise && !columns_.sigma.empty()) {
      problem_.arguments.push_back({.is_known_sigma = true});
      continue;
    }
    problem_.arguments.push_back(own_argument(k, name));
    if (is_noise && problem_.is_least_squares)
      problem_.residual_sd = problem_.parameters.size() - 1;
  }
  if (problem_.has_curves())
    problem_.normal = gaussian ? problem_.distribution : registry_.distribution(usual_noise);
  for (const auto& [name, settings] : plan_.parameters)
    if (!settings.formula.empty() && std::ranges::count(names_, name) > 0)
      problem_.definitions.emplace_back(name, written_out(formula_of_column(name, false), ""));
  give_levels();
  mark_support();
  point_out_near_columns();
  return std::move(problem_);
}

Argument ProblemBuilder::location_argument(const Description& description) {
  if (description.curve) return {.curve = compiled_curve(*description.curve)};
  const std::size_t index = problem_.described_argument();
  if (description.log_density) {
    const std::string place = plan_.place("model.log_density");
    return typed_argument(index, written_out(*description.log_density, place), place);
  }
  const std::string place = plan_.place("model.formula");
  for (const Symbol& symbol : description.formula->response.symbols)
    response_.push_back(symbol.name);
  const Formula& typed = description.formula->location;
  const Formula formula = written_out(typed, place);
  // As in y ~ a*sd, where the formula of sd names the mean.
  const char* const own = problem_.distribution.parameters()[index].name;
  for (const nestim_parameter& other : problem_.distribution.parameters())
    if (std::ranges::count(names_, other.name) > 0 && names_family(formula, own) &&
        !names_family(typed, own))
      throw Error(
          plan_.place(fmt::format("parameters.{}.formula", other.name)),
          fmt::format("the formulas of '{}' and '{}' depend on each other", own, other.name),
          "Write one of them in parameters of its own.");
  Argument location = typed_argument(index, with_inverse_link(formula, plan_, problem_), place);
  if (location.curve->parameters.empty())
    throw Error(place, "the formula has no parameter to estimate",
                "Write out the coefficients: a straight line is y ~ a + b*x, not y ~ x.");
  return location;
}

// In parameters, columns and indicators alone.
Formula ProblemBuilder::written_out(const Formula& typed, const std::string& place) {
  Formula formula = factors_.resolve(expanded(typed, plan_, names_), place);
  const char* const location =
      problem_.distribution.parameters()[problem_.described_argument()].name;
  if (!has_location_ || !names_family(formula, location)) return formula;
  if (!plan_.model.curve.empty())
    throw Error(place, fmt::format("a formula cannot name the '{}' of a compiled curve", location),
                "Type the curve as a formula in [model] instead.");
  return formula.substituted(location, formulas_.front());
}

// Whether the formula has the name of a family's parameter, and the plan no other use for it.
bool ProblemBuilder::names_family(const Formula& formula, const std::string& name) const {
  if (std::ranges::count(formula.symbols, name, &Symbol::name) == 0 || settings_of(plan_, name) ||
      factors_.has(name) || std::ranges::count(taken_, name) > 0)
    return false;
  const std::optional<std::string> column = find_column(name, source_.columns());
  return !column || find_column(*column, response_);
}

bool ProblemBuilder::is_least_squares(const std::string& noise) const {
  const std::optional<Curve>& mean = problem_.arguments[0].curve;
  if (!mean || mean->parameters.empty() || problem_.censored || problem_.is_truncated())
    return false;
  // The curve or a constraint may name the sd, which then cannot be concentrated out.
  if (std::ranges::count(problem_.parameters, noise, &Parameter::name) > 0 ||
      is_constrained(plan_, noise))
    return false;
  const ParameterPlan* settings = settings_of(plan_, noise);
  return !settings || !(settings->lower > 0.0 || settings->upper || settings->prior ||
                        !settings->per.empty() || !settings->formula.empty());
}

Argument ProblemBuilder::own_argument(std::size_t index, const std::string& name) {
  const ParameterPlan* settings = settings_of(plan_, name);
  if (settings && !settings->formula.empty()) {
    const std::string place = plan_.place("parameters." + name + ".formula");
    return typed_argument(index, written_out(formula_of_column(name, false), place), place);
  }
  const std::size_t at = use_parameter(name);
  Parameter& parameter = problem_.parameters[at];
  const nestim_parameter& declared = problem_.distribution.parameters()[index];
  parameter.role = declared.role;
  parameter.domain = {declared.lower, declared.upper};
  parameter.bounds = {};
  parameter.argument = index;
  apply_settings(parameter, plan_, registry_);
  return {.parameter = at};
}

KnownNames ProblemBuilder::known_names() const {
  KnownNames known{response_, names_, columns_.predictors};
  for (const auto& entry : plan_.parameters) known.parameters.push_back(entry.first);
  for (const auto& entry : factors_.in_brackets()) known.parameters.push_back(entry.first);
  return known;
}

Argument ProblemBuilder::typed_argument(std::size_t index, Formula formula,
                                        const std::string& place) {
  formulas_.push_back(formula);
  const auto columns = columns_of_symbols(formula, known_names(), source_, place);

  Curve curve;
  std::vector<std::size_t> parameters;
  std::vector<std::size_t> predictors;
  std::vector<std::size_t> free;
  bool varies = false;
  for (std::size_t symbol = 0; symbol < formula.symbols.size(); ++symbol) {
    const std::string& name = formula.symbols[symbol].name;
    if (const auto& column = columns[symbol]) {
      predictors.push_back(symbol);
      curve.predictors.push_back(columns_.use_predictor(*column));
      varies = true;
      continue;
    }
    parameters.push_back(symbol);
    curve.parameters.push_back(use_parameter(name));
    const Parameter& parameter = problem_.parameters[curve.parameters.back()];
    const bool is_random = settings_of(plan_, name) && !settings_of(plan_, name)->random.empty();
    if (!parameter.fixed || is_random) free.push_back(symbol);
    // Arguments may share a parameter, as in sd_2 = sd_1.
    const std::span family = problem_.distribution.parameters();
    varies |= factors_.has(name) || ((has_location_ || plan_.model.formula.empty()) &&
                                     std::ranges::count(family, name, &nestim_parameter::name) > 0);
    varies |= is_random;
    if (parameter.fixed && !is_random) fix_symbol(formula, symbol, *parameter.fixed);
  }
  if (!varies)
    throw Error(place, "the formula has no column in it, so every name would be a parameter",
                columns_to_offer(formula, source_));
  for (const std::size_t symbol : free)
    if (jumps_with(formula, symbol))
      throw Error(place,
                  fmt::format("a condition makes the formula jump as '{}' changes, so it cannot be "
                              "estimated",
                              formula.symbols[symbol].name),
                  fmt::format("Make the pieces meet, as in b*max(x - {0}, 0), or fix {0}. If it is "
                              "a label, put it in quotes: '{0}'.",
                              formula.symbols[symbol].name));
  const nestim_parameter& declared = problem_.distribution.parameters()[index];
  const LinkFunction link = split_off_link(formula, free, {declared.lower, declared.upper});
  try {
    write_programs(curve, formula, parameters, predictors);
  } catch (const Error& limit) {
    throw Error(place, limit.what());
  }
  // Those of the model's formula are linear or not by that alone.
  std::erase_if(free, [&](std::size_t symbol) {
    return std::ranges::count(taken_, formula.symbols[symbol].name) > 0;
  });
  std::erase_if(free, [&](std::size_t symbol) {
    return problem_.parameters[use_parameter(formula.symbols[symbol].name)].fixed.has_value();
  });
  for (const std::size_t symbol : linear_symbols(formula, free))
    problem_.parameters[use_parameter(formula.symbols[symbol].name)].linear = true;
  return {.curve = std::move(curve), .link = link};
}

void ProblemBuilder::write_programs(Curve& curve, const Formula& formula,
                                    std::span<const std::size_t> parameters,
                                    std::span<const std::size_t> predictors) {
  curve.plugin = registry_.formula_evaluator();
  curve.program = std::make_shared<Program>(formula, parameters, predictors, false);
  curve.typed = std::make_shared<TypedCurve>(TypedCurve{
      formula, {parameters.begin(), parameters.end()}, {predictors.begin(), predictors.end()}});
  curve.compile_in_predictors = [typed = curve.typed] {
    return Program(typed->formula, typed->parameters, typed->predictors, true);
  };
}

Curve ProblemBuilder::compiled_curve(const CurvePlugin& plugin) {
  Curve curve{.plugin = plugin};
  for (const char* typed : std::span(plugin->predictors, plugin->predictor_count))
    curve.predictors.push_back(
        columns_.use_predictor(require_column(typed, source_, plan_.place("model.curve"))));
  for (std::size_t i = 0; i < plugin->parameter_count; ++i) {
    const std::string name = plugin->parameters[i];
    if (const ParameterPlan* settings = settings_of(plan_, name);
        settings && !settings->formula.empty())
      throw Error(plan_.place("parameters." + name + ".formula"),
                  "a parameter of a compiled curve cannot have a formula",
                  "Type the curve as a formula in [model] instead.");
    curve.parameters.push_back(use_parameter(name));
    problem_.parameters[curve.parameters.back()].linear = i < 32 && (plugin->linear_mask >> i & 1U);
  }
  return curve;
}

std::size_t ProblemBuilder::use_parameter(const std::string& name) {
  std::vector<Parameter>& parameters = problem_.parameters;
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found != parameters.end()) return static_cast<std::size_t>(found - parameters.begin());
  Parameter parameter{.name = name};
  apply_settings(parameter, plan_, registry_);
  names_.push_back(name);
  parameters.push_back(std::move(parameter));
  return parameters.size() - 1;
}

// Last, as any formula may give a parameter its factor, and the family its domain.
void ProblemBuilder::give_levels() {
  for (Parameter& parameter : problem_.parameters) parameter.factor = factors_.use(parameter.name);
  std::ranges::copy(settle_levels(problem_, formulas_, plan_, registry_, columns_),
                    std::back_inserter(names_));
}

void ProblemBuilder::mark_support() {
  for (const Side side : both_sides) {
    const SupportEnd& end = problem_.distribution.end(side);
    for (std::size_t k = 0; k < problem_.arguments.size(); ++k) {
      const Argument& argument = problem_.arguments[k];
      const bool is_end = end.kind == SupportEnd::Kind::parameter && end.parameter == k;
      if (is_end && argument.is_plain()) {
        problem_.parameters[argument.parameter].pivot = side;
      } else if (is_end || end.kind == SupportEnd::Kind::function) {
        for (const std::size_t i : argument.parameters())
          problem_.parameters[i].moves_support = true;
      }
    }
  }
}

// A misspelt column becomes a parameter, and the fit may still look plausible.
void ProblemBuilder::point_out_near_columns() {
  for (const Parameter& parameter : problem_.parameters) {
    const std::string& name = parameter.name;
    if (parameter.argument || parameter.factor || settings_of(plan_, name)) continue;
    // Names such as xo or b12 are close to anything, so they must look like a column left out.
    if (name.size() == 1) continue;
    const bool is_word =
        name.size() > 2 && name.find_first_not_of("0123456789", 1) != std::string::npos;
    const auto may_be_meant = [&](const std::string& column) {
      if (equal_ignoring_case(column, name)) return false;
      return is_word || (equal_ignoring_case(column.substr(0, 1), name.substr(0, 1)) &&
                         column != "y" && std::ranges::count(columns_.predictors, column) == 0);
    };
    std::vector<std::string> columns;
    std::ranges::copy_if(source_.columns(), std::back_inserter(columns), may_be_meant);
    if (const auto column = nearest_name(name, columns))
      add_sentence(
          problem_.caution,
          fmt::format(
              "'{}' was fitted as a parameter, but is nearly the column '{}'; if it is meant as a "
              "parameter, list it in [parameters].",
              name, *column));
  }
}

}  // namespace nestim
