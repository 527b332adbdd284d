#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/grid.hpp>
#include <nestim/inference/group_estimates.hpp>
#include <nestim/inference/inverse.hpp>
#include <nestim/inference/resolver.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {
std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

class Resolver {
  using Operand = Derived::Operand;
  using enum Derived::Operand::Kind;

 public:
  Resolver(const Problem& problem, const Columns& columns, const Setting& setting,
           const std::string& place)
      : problem_(problem), columns_(columns), setting_(setting), place_(place) {
    for (const Parameter& each : problem.parameters) names_.push_back(each.name);
  }

  Derived resolve(const std::string& name, const Formula& formula) {
    derived_.place.quantity = name;
    derived_.setting = setting_;
    derived_.factor_columns = columns_.factor_columns;
    derived_.formula = formula;
    if (std::ranges::count(names_, name) > 0)
      refuse(fmt::format("'{}' is already the name of a parameter", name),
             "Give the derived quantity another name.");
    for (const Symbol& symbol : formula.symbols) {
      derived_.slopes.push_back(formula.derivative(derived_.operands.size()));
      derived_.operands.push_back(symbol.is_call ? call(symbol) : named(symbol));
    }
    if (derived_.is_symbol()) {
      const Operand& operand = derived_.operands[formula.nodes.back().left];
      derived_.link = link_of(operand);
      derived_.range =
          operand.kind == quantile || operand.kind == mean ? fixed_support() : derived_.link.range;
    }
    return std::move(derived_);
  }

 private:
  [[noreturn]] void refuse(std::string_view fault, std::string_view remedy = {}) const {
    throw Unsuited(Unsuited::Entry::derived, derived_.place.quantity, Error(place_, fault, remedy));
  }

  Operand call(const Symbol& symbol) {
    constexpr auto type_it = "Type the quantity as a formula of the parameters.";
    if (problem_.objective)
      throw Error(place_,
                  fmt::format("{}() needs a distribution, and an objective has none", symbol.name),
                  type_it);
    if (symbol.name == "quantile" && !(symbol.argument > 0 && symbol.argument < 1))
      throw Error(place_,
                  fmt::format("quantile({}) needs a probability between 0 and 1", symbol.argument),
                  "B10 life is quantile(0.1).");
    const bool needs_cdf = symbol.name != "mean" && symbol.name != "inverse";
    if (problem_.is_typed)
      refuse(fmt::format("{}() needs a {}, and a typed density has none", symbol.name,
                         needs_cdf ? "cdf" : "response"),
             type_it);
    if (symbol.name == "inverse") return inverse_of(symbol.argument);
    if (symbol.name == "mean" && problem_.distribution.is_gaussian()) {
      read_argument(0);
      return {argument, 0};
    }
    if (needs_cdf && !problem_.distribution.has_cdf())
      refuse(fmt::format("{}() needs the cdf of {}", symbol.name, problem_.name),
             "Give the plugin a member log_cdf or log_sf.");
    for (std::size_t k = 0; k < problem_.arguments.size(); ++k) read_argument(k);
    for (const std::size_t index : problem_.inputs)
      if (const FamilyInput& input = columns_.inputs[index];
          !input.column.empty() && !input.is_choice)
        require(input.column);
    if (symbol.name == "mean") return {mean};
    if (symbol.name != "quantile") return {symbol.name == "hazard" ? hazard : survival};
    derived_.has_steps |= problem_.distribution.is_discrete();
    return {quantile};
  }

  Operand inverse_of(double y) {
    const std::size_t k = curve_argument(problem_);
    const std::optional<Curve>& curve = problem_.arguments[k].curve;
    const std::size_t open = open_predictor(curve ? curve->predictors : std::vector<std::size_t>());
    if (const auto tied = column_tied_to(columns_.predictors[open], columns_))
      throw Error(place_,
                  fmt::format("inverse() cannot vary '{}' while '{}' stays put",
                              columns_.predictors[open], *tied),
                  "Write the computed column out in the formula.");
    for (const std::size_t index : curve->parameters) read_parameter(index);
    for (const std::size_t index : curve->predictors)
      if (index != open) require(columns_.predictors[index]);

    const nestim_parameter& declared = problem_.distribution.parameters()[k];
    if (problem_.link == "log" && declared.role == NESTIM_RATE)
      refuse(fmt::format(
                 "inverse() needs a curve in the units of the response, and that of {} is a rate",
                 problem_.name),
             "Type the quantity as a formula of the parameters.");
    const bool is_logarithm = problem_.link == "log" && declared.role == NESTIM_LOG_SCALE;
    const double value = is_logarithm ? std::log(y) : y;
    const double level = exact_predictor(problem_.arguments[k].link, value);
    if (!(value > declared.lower && value < declared.upper) || !std::isfinite(level))
      refuse(fmt::format("inverse({}) asks for a value that the {} of {} cannot have", y,
                         is_logarithm ? "scale" : declared.name, problem_.name),
             "The value is on the scale of the response: an LD50 is inverse(0.5).");
    return {inverse, open, level};
  }

  // The curve's only covariate, or else the one that the setting leaves open.
  std::size_t open_predictor(std::vector<std::size_t> candidates) const {
    std::erase_if(candidates, [&](std::size_t index) {
      return std::ranges::count(columns_.indicators, columns_.predictors[index], &Indicator::name);
    });
    if (candidates.empty())
      refuse(fmt::format("inverse() needs a curve of a covariate, and {} has none", problem_.name),
             "For the value that has a given probability, use quantile().");
    if (candidates.size() == 1) return candidates.front();
    std::vector<std::string> names;
    names.reserve(candidates.size());
    for (const std::size_t index : candidates) names.push_back(columns_.predictors[index]);
    std::erase_if(candidates, [&](std::size_t i) { return !std::isnan(setting_.predictors[i]); });
    if (candidates.size() == 1) return candidates.front();
    throw Error(place_,
                fmt::format("inverse() solves for one covariate, but the curve has {}",
                            list_in_words(names)),
                fmt::format("Give all but one of them a value in `at`.{}",
                            columns_.computed.empty()
                                ? ""
                                : " A column that is computed from that one must be written out "
                                  "in the formula."));
  }

  Operand named(const Symbol& symbol) {
    const std::string& name = symbol.name;
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const std::optional<std::size_t> factor = problem_.parameters[index].factor;
      const bool has_level = factor && name.starts_with(names_[index] + "[") && name.ends_with(']');
      if (name != names_[index] && !has_level) continue;
      if (has_level &&
          without_spaces(name) !=
              without_spaces(fmt::format("{}[{}]", names_[index], columns_.factors[*factor]))) {
        read_groups(index);
        return {coefficient};
      }
      read_parameter(index);
      return {parameter, index};
    }
    for (std::size_t k = 0; k < problem_.arguments.size(); ++k) {
      if (name != problem_.distribution.parameters()[k].name) continue;
      read_argument(k);
      return {argument, k};
    }
    const std::optional<std::string> column =
        find_column(symbol.is_indicator() ? symbol.column : name, settable_columns(columns_));
    if (!column && symbol.is_indicator())
      refuse(fmt::format("the model does not depend on a column '{}'", symbol.column));
    if (!column)
      refuse(fmt::format("{} has no parameter '{}'", problem_.name, name),
             name == "mean" ? "The mean of the distribution is mean()." : suggestion(name, names_));
    const double value = symbol.is_indicator() ? has_label_at(*column, symbol.label, setting_)
                                               : number_at(*column, setting_, columns_);
    require(*column, value);
    return {.kind = given, .value = value};
  }

  void read_column(const std::string& column) {
    for (std::string& source : sources_of(column, setting_, columns_))
      derived_.columns.push_back(std::move(source));
  }

  void read_groups(std::size_t index) {
    if (!is_random(problem_, index)) return;
    for (const RandomTerm& term : problem_.random->terms) {
      const bool is_named = names_group(setting_, term);
      derived_.is_of_group |= is_named;
      for (const std::string& column : columns_.factor_columns[term.factor]) {
        read_column(column);
        if (!is_named && find_entry(setting_.values, column) && serves_only_interactions(column))
          throw Error(
              place_,
              fmt::format("`at` gives {}, which alone names no group of {}", column, term.column),
              "Give each of those columns a level, or none.");
      }
    }
  }

  bool serves_only_interactions(const std::string& column) const {
    return std::ranges::count(columns_.factor_columns, std::vector{column}) == 0 &&
           std::ranges::count(columns_.predictors, column) == 0 &&
           std::ranges::count(columns_.indicators, column, &Indicator::column) == 0;
  }

  void read_parameter(std::size_t index) {
    if (std::ranges::count(derived_.parameters, index) > 0) return;
    derived_.parameters.push_back(index);
    read_groups(index);
    if (const std::optional<std::size_t> factor = problem_.parameters[index].factor)
      for (const std::string& column : columns_.factor_columns[*factor]) read_column(column);
  }

  void read_argument(std::size_t index) {
    const Argument& source = problem_.arguments[index];
    if (source.is_known_sigma) return require(columns_.sigma);
    if (!source.curve) return read_parameter(source.parameter);
    for (const std::size_t each : source.curve->parameters) read_parameter(each);
    for (const std::size_t each : source.curve->predictors) require(columns_.predictors[each]);
  }

  void require(const std::string& column) {
    require(column, number_at(column, setting_, columns_));
  }

  void require(const std::string& column, double value) {
    read_column(column);
    if (!std::isnan(value)) return;
    const std::string& name = derived_.place.quantity;
    for (const std::string& source : sources_of(column, setting_, columns_))
      if (!find_entry(setting_.values, source))
        throw Error(place_, fmt::format("'{}' depends on the column '{}'", name, source),
                    fmt::format("Say at which value in [inference]: at = {{ {} = ... }}", source));
    throw Error(place_,
                fmt::format("'{}' depends on '{}', which is no number at the values of `at`", name,
                            column));
  }

  Interval fixed_support() const {
    Interval support = link_of_quantiles(problem_).range;
    for (const Side side : both_sides) {
      const SupportEnd& end = problem_.distribution.end(side);
      if (end.kind != SupportEnd::Kind::parameter || !problem_.arguments[end.parameter].is_plain())
        continue;
      double& edge = side == Side::lower ? support.lower : support.upper;
      edge = problem_.parameters[problem_.arguments[end.parameter].parameter].fixed.value_or(edge);
    }
    return support;
  }

  Link link_of(const Operand& operand) const {
    const bool is_discrete = !problem_.objective && problem_.distribution.is_discrete();
    if (operand.kind == quantile || operand.kind == mean) return link_of_quantiles(problem_);
    if (operand.kind == survival || (operand.kind == hazard && is_discrete)) return {{0, 1}};
    if (operand.kind == hazard) return {{0, infinity}};
    if (operand.kind == parameter) return {problem_.parameters[operand.index].domain};
    if (operand.kind == argument && is_discrete) {
      const nestim_parameter& declared = problem_.distribution.parameters()[operand.index];
      return {{declared.lower, declared.upper}};
    }
    return {};
  }

  const Problem& problem_;
  const Columns& columns_;
  const Setting& setting_;
  const std::string& place_;
  std::vector<std::string> names_;
  Derived derived_;
};

}  // namespace

Derived resolve_derived(const std::string& name, const Formula& formula, const Problem& problem,
                        const Columns& columns, const Setting& setting, const std::string& place) {
  return Resolver(problem, columns, setting, place).resolve(name, formula);
}

}  // namespace nestim
