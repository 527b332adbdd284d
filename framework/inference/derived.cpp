#include <algorithm>
#include <array>
#include <cmath>
#include <exception>

#include <fmt/core.h>

#include <nestim/inference/derived.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A mistake only if it holds of every distribution in the list.
class Unsuited : public Error {
 public:
  using Error::Error;
};

class Resolver {
 public:
  Resolver(const Problem& problem, const Columns& columns, const Setting& setting,
           std::string place)
      : problem_(problem), columns_(columns), setting_(setting), place_(std::move(place)) {
    for (const Parameter& parameter : problem.parameters) names_.push_back(parameter.name);
  }

  Derived resolve(const std::string& name, const Formula& formula) {
    if (std::ranges::count(names_, name) > 0)
      throw Error(place_, fmt::format("'{}' is already the name of a parameter", name),
                  "Give the derived quantity another name.");
    derived_ = {.name = name, .formula = formula};
    for (const Symbol& symbol : formula.symbols) {
      derived_.slopes.push_back(formula.derivative(derived_.operands.size()));
      derived_.operands.push_back(symbol.is_call ? call(symbol) : named(symbol.name));
    }
    if (derived_.is_symbol()) {
      const Derived::Operand& operand = derived_.operands[formula.nodes.back().left];
      derived_.link = link_of(operand);
      derived_.range =
          operand.kind == Derived::Operand::Kind::quantile ? fixed_support() : derived_.link.range;
    }
    return std::move(derived_);
  }

 private:
  Derived::Operand call(const Symbol& symbol) {
    if (problem_.objective)
      throw Error(place_,
                  fmt::format("{}() needs a distribution, and an objective has none", symbol.name),
                  "Type the quantity as a formula of the parameters.");
    const bool is_quantile = symbol.name == "quantile";
    const bool is_probability = symbol.argument > 0 && symbol.argument < 1;
    if (is_quantile && !is_probability)
      throw Error(place_,
                  fmt::format("quantile({}) needs a probability between 0 and 1", symbol.argument),
                  "B10 life is quantile(0.1).");
    if (!std::isfinite(symbol.argument)) throw Error(place_, "survival() needs a finite number");
    if (problem_.is_typed)
      throw Error(place_,
                  fmt::format("{}() needs a cdf, and a typed density has none", symbol.name),
                  "Type the quantity as a formula of the parameters.");
    if (!problem_.distribution.has_cdf())
      throw Unsuited(place_, fmt::format("{}() needs the cdf of {}", symbol.name, problem_.name),
                     "Give the plugin a member log_cdf or log_sf.");
    for (std::size_t k = 0; k < problem_.arguments.size(); ++k) read_argument(k);
    for (const std::size_t input : problem_.inputs)
      require(setting_.inputs[input], columns_.inputs[input].column);
    derived_.has_steps |= is_quantile && problem_.distribution.is_discrete();
    return {is_quantile ? Derived::Operand::Kind::quantile : Derived::Operand::Kind::survival};
  }

  Derived::Operand named(const std::string& name) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (index < names_.size()) {
      read_parameter(index);
      return {Derived::Operand::Kind::parameter, index};
    }
    for (const Parameter& parameter : problem_.parameters)
      if (parameter.factor && name.starts_with(parameter.name + "[") && name.ends_with(']'))
        return {Derived::Operand::Kind::coefficient};
    for (std::size_t k = 0; k < problem_.arguments.size(); ++k) {
      if (name != problem_.distribution.parameters()[k].name) continue;
      read_argument(k);
      return {Derived::Operand::Kind::argument, k};
    }
    const std::vector<std::string>& predictors = columns_.predictors;
    const std::optional<std::string> column = find_column(name, predictors);
    if (!column)
      throw Unsuited(place_, fmt::format("{} has no parameter '{}'", problem_.name, name),
                     suggestion(name, names_));
    const auto at =
        static_cast<std::size_t>(std::ranges::find(predictors, *column) - predictors.begin());
    require(setting_.predictors[at], *column);
    return {Derived::Operand::Kind::predictor, at};
  }

  void read_parameter(std::size_t index) {
    if (std::ranges::count(derived_.parameters, index) == 0) derived_.parameters.push_back(index);
  }

  void read_argument(std::size_t index) {
    const Argument& argument = problem_.arguments[index];
    if (argument.is_known_sigma) return require(setting_.sigma, columns_.sigma);
    if (!argument.curve) return read_parameter(argument.parameter);
    for (const std::size_t parameter : argument.curve->parameters) read_parameter(parameter);
    for (const std::size_t predictor : argument.curve->predictors)
      require(setting_.predictors[predictor], columns_.predictors[predictor]);
  }

  void require(double given, const std::string& column) const {
    if (std::isnan(given))
      throw Error(place_, fmt::format("'{}' depends on the column '{}'", derived_.name, column),
                  fmt::format("Say at which value in [inference]: at = {{ {} = ... }}", column));
  }

  Interval fixed_support() const {
    Interval support = link_of_quantiles(problem_).range;
    for (const Side side : {Side::lower, Side::upper}) {
      const SupportEnd& end = problem_.distribution.end(side);
      if (end.kind != SupportEnd::Kind::parameter || !problem_.arguments[end.parameter].is_plain())
        continue;
      double& edge = side == Side::lower ? support.lower : support.upper;
      edge = problem_.parameters[problem_.arguments[end.parameter].parameter].fixed.value_or(edge);
    }
    return support;
  }

  Link link_of(const Derived::Operand& operand) const {
    if (operand.kind == Derived::Operand::Kind::quantile) return link_of_quantiles(problem_);
    if (operand.kind == Derived::Operand::Kind::survival) return {{0, 1}};
    if (operand.kind == Derived::Operand::Kind::parameter)
      return {problem_.parameters[operand.index].domain};
    if (operand.kind == Derived::Operand::Kind::argument && problem_.distribution.is_discrete()) {
      const nestim_parameter& declared = problem_.distribution.parameters()[operand.index];
      return {{declared.lower, declared.upper}};
    }
    return {};
  }

  const Problem& problem_;
  const Columns& columns_;
  const Setting& setting_;
  std::string place_;
  std::vector<std::string> names_;
  Derived derived_;
};

}  // namespace

Link link_of_quantiles(const Problem& problem) {
  const auto constant_or = [&](Side side, double otherwise) {
    const SupportEnd& end = problem.distribution.end(side);
    return end.kind == SupportEnd::Kind::constant ? end.value : otherwise;
  };
  return {{constant_or(Side::lower, -infinity), constant_or(Side::upper, infinity)}};
}

std::vector<DerivedList> compile_derived(const Plan& plan, const Columns& columns,
                                         const Setting& setting,
                                         std::span<const Problem> problems) {
  const std::array<std::string, 2> calls{"quantile", "survival"};
  std::vector<DerivedList> lists(problems.size());
  for (const auto& [name, text] : plan.inference.derived) {
    const std::string place = plan.place("inference.derived." + name);
    const Formula formula = parse_formula(text, place, calls);
    std::vector<std::exception_ptr> objections;
    for (std::size_t i = 0; i < problems.size(); ++i) {
      try {
        lists[i].push_back(
            std::make_shared<Derived>(Resolver(problems[i], columns, setting, place)
                                          .resolve(name, with_definitions(formula, problems[i]))));
      } catch (const Unsuited&) {
        objections.push_back(std::current_exception());
      }
    }
    if (objections.size() == problems.size()) std::rethrow_exception(objections.front());
  }
  return lists;
}

}  // namespace nestim
