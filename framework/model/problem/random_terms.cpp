#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/problem/constraints.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/model/problem/random_ends.hpp>
#include <nestim/model/problem/random_terms.hpp>
#include <nestim/model/problem/roles.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// Each group has a matrix of all the effects and their correlations.
constexpr std::size_t most_effects_of_column = 12;
constexpr std::size_t most_correlated = 6;

std::string place_of_random(const Plan& plan, const std::string& name) {
  return plan.place("parameters." + name + ".random");
}

// "school:class" stands for the classes of each school, where their labels repeat.
std::vector<std::string> columns_of_groups(const std::string& typed, const Source& source,
                                           const std::string& place) {
  const std::size_t colon = typed.find(':');
  if (colon == std::string::npos || find_column(typed, source.columns()))
    return {require_column(typed, source, place)};
  std::vector<std::string> columns = columns_of_groups(typed.substr(colon + 1), source, place);
  columns.insert(columns.begin(), require_column(typed.substr(0, colon), source, place));
  return columns;
}

std::vector<RandomTerm> random_terms_of(const Problem& problem, const Plan& plan,
                                        const Source& source, Columns& columns) {
  std::vector<RandomTerm> terms;
  for (std::size_t index = 0; index < problem.parameters.size(); ++index) {
    const Parameter& parameter = problem.parameters[index];
    const ParameterPlan* settings = settings_of(plan, parameter.name);
    if (!settings) continue;
    const std::string place = place_of_random(plan, parameter.name);
    for (const std::string& typed : settings->random) {
      const std::vector<std::string> names = columns_of_groups(typed, source, place);
      const std::size_t factor = columns.use_factor(names);
      if (parameter.factor == factor)
        throw Error(place,
                    fmt::format("'{}' has a value of its own for each level of '{}', which leaves "
                                "nothing to its deviations",
                                parameter.name, typed),
                    "Keep one of `per` and `random`.");
      if (std::ranges::count(terms, factor, &RandomTerm::factor) == 0)
        terms.push_back({.column = names.size() == 1 ? names[0] : typed, .factor = factor});
      RandomTerm& term = *std::ranges::find(terms, factor, &RandomTerm::factor);
      if (std::ranges::count(term.parameters, index) > 0)
        throw Error(place, fmt::format("the column '{}' is named twice", typed));
      term.parameters.push_back(index);
      if (term.size() > most_effects_of_column)
        throw Error(place,
                    fmt::format("more than {} parameters are random by '{}'",
                                most_effects_of_column, typed),
                    "Keep those that differ most between its levels.");
    }
  }
  return terms;
}

void check_correlated(const Plan& plan) {
  const std::vector<std::string>& names = plan.model.correlated;
  const std::string place = plan.place("model.correlated");
  if (names.size() > most_correlated)
    throw Error(place, fmt::format("at most {} parameters can be correlated", most_correlated),
                "Leave the others independent.");
  for (const std::string& name : names) {
    const ParameterPlan* settings = settings_of(plan, name);
    if (!settings || settings->random.empty())
      throw Error(place, fmt::format("'{}' is not random, so it has no correlation", name),
                  fmt::format("In [parameters], write {} = {{ random = \"COLUMN\" }}.", name));
    if (std::ranges::count(names, name) > 1)
      throw Error(place, fmt::format("'{}' is named twice", name));
  }
}

// Puts those that are correlated first, in the plan's order. One that moves an end leads them, so
// that a single standard normal moves it.
void correlate(RandomTerm& term, const Problem& problem, const std::vector<std::string>& names) {
  const auto rank = [&](std::size_t index) {
    return std::ranges::find(names, problem.parameters[index].name) - names.begin();
  };
  const auto count = std::ranges::count_if(
      term.parameters, [&](std::size_t index) { return rank(index) < std::ssize(names); });
  if (count < 2) return;
  std::ranges::stable_sort(term.parameters, {}, rank);
  std::stable_partition(term.parameters.begin(), term.parameters.begin() + count,
                        [&](std::size_t index) { return moves_declared_end(problem, index); });
  term.correlated = static_cast<std::size_t>(count);
}

void check_each_has_a_partner(const Problem& problem, const Plan& plan,
                              const std::vector<RandomTerm>& terms) {
  for (const std::string& name : plan.model.correlated) {
    const auto is_named = [&](std::size_t index) { return problem.parameters[index].name == name; };
    const auto correlates = [&](const RandomTerm& term) {
      return std::ranges::any_of(std::span(term.parameters).first(term.correlated), is_named);
    };
    // In a list of families, some may lack the parameters.
    if (plan.model.distributions.size() < 2 && std::ranges::none_of(terms, correlates))
      throw Error(plan.place("model.correlated"),
                  fmt::format("'{}' shares no column with another of `correlated`", name),
                  "List two or more parameters that are random by the same column.");
  }
}

void add_spreads(RandomTerm& term, Problem& problem, const Plan& plan, const Registry& registry) {
  const auto add = [&](std::string name, Interval range) {
    Parameter parameter{.name = std::move(name)};
    apply_settings(parameter, plan, registry);
    Interval& bounds = parameter.bounds;
    bounds = {std::max(bounds.lower, range.lower), std::min(bounds.upper, range.upper)};
    const double given = parameter.fixed.value_or(parameter.start.value_or(bounds.lower));
    const std::string place = plan.place("parameters." + parameter.name);
    if (!(bounds.lower < bounds.upper) || given < bounds.lower || given > bounds.upper)
      throw Error(place, fmt::format("the settings of '{}' are not possible", parameter.name),
                  "An sd is at least 0, and a correlation is between -1 and 1.");
    if (const ParameterPlan* own = settings_of(plan, parameter.name);
        own && !(own->per.empty() && own->formula.empty() && own->random.empty()))
      throw Error(place, fmt::format("'{}' is one number for all the rows", parameter.name),
                  "It takes a start, bounds, a prior or a fixed value. To let it differ, fit the "
                  "rows apart with `by`.");
    problem.parameters.push_back(std::move(parameter));
  };
  const auto name = [&](std::size_t i) { return problem.parameters[term.parameters[i]].name; };
  term.first = problem.parameters.size();
  for (std::size_t i = 0; i < term.size(); ++i)
    add(fmt::format("sd({}|{})", name(i), term.column), {0, infinity});
  const auto rank = [&](std::size_t i) {
    return std::ranges::find(plan.model.correlated, name(i));
  };
  for (std::size_t i = 0; i < term.correlated; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const auto [first, second] = std::ranges::minmax(j, i, {}, rank);
      add(fmt::format("cor({},{}|{})", name(first), name(second), term.column), {-1, 1});
    }
  }
}

// Minus the determinant of a term's correlations. Each minor of its first rows is expanded once.
Formula minus_determinant(const RandomTerm& term, const Problem& problem) {
  Formula formula;
  const auto add = [&](std::uint32_t code, std::uint32_t left, std::uint32_t right,
                       double constant = 0) {
    formula.nodes.push_back({.code = code, .left = left, .right = right, .constant = constant});
    return static_cast<std::uint32_t>(formula.nodes.size() - 1);
  };
  const std::size_t first = term.cor(1, 0);
  for (std::uint32_t k = 0; first + k < term.cor(term.correlated, 0); ++k) {
    formula.symbols.push_back({.name = problem.parameters[first + k].name});
    add(NESTIM_OP_PARAMETER, k, 0);
  }
  const std::uint32_t zero = add(NESTIM_OP_CONSTANT, 0, 0);
  const std::uint32_t one = add(NESTIM_OP_CONSTANT, 0, 0, 1);
  std::vector<std::uint32_t> minors(std::size_t{1} << term.correlated, zero);  // by their columns
  minors[0] = one;
  for (std::size_t columns = 1; columns < minors.size(); ++columns) {
    const auto i = static_cast<std::size_t>(std::popcount(columns) - 1);
    for (std::size_t j = 0; j < term.correlated; ++j) {
      if ((columns >> j & 1U) == 0) continue;
      const std::size_t entry = i == j ? one : term.cor(i, j) - first;
      const std::uint32_t product = add(NESTIM_OP_MULTIPLY, static_cast<std::uint32_t>(entry),
                                        minors[columns ^ (std::size_t{1} << j)]);
      minors[columns] = add(NESTIM_OP_SUBTRACT, product, minors[columns]);
    }
  }
  add(NESTIM_OP_NEGATE, minors.back(), minors.back());
  return formula;
}

// Three correlations can each be between -1 and 1, and yet contradict each other.
void constrain_correlations(const RandomTerm& term, Problem& problem, const Plan& plan) {
  if (!term.needs_constraint()) return;
  problem.constraints.push_back(
      {.term = term_of(minus_determinant(term, problem), problem, plan.place("model.correlated")),
       .text = fmt::format("det(correlations by {}) >= 0", term.column),
       .is_equality = false,
       .is_reversed = true});
}

}  // namespace

void check_nothing_is_random(const Plan& plan) {
  check_correlated(plan);
  for (const auto& [name, settings] : plan.parameters)
    if (!settings.random.empty())
      throw Error(place_of_random(plan, name),
                  "random effects need data, and an objective has none", "Remove `random`.");
}

std::vector<std::string> add_random_terms(Problem& problem, const Plan& plan, const Source& source,
                                          const Registry& registry, Columns& columns) {
  check_correlated(plan);
  std::vector<RandomTerm> terms = random_terms_of(problem, plan, source, columns);
  if (terms.empty()) return {};
  if (!plan.data.sigma_x.empty())
    throw Error(plan.place("data.sigma_x"),
                "errors in the predictors need least squares, and random effects a likelihood",
                "Remove `sigma_x` or `random`.");
  const auto random = std::make_shared<RandomEffects>(RandomEffects{.pooled = problem});
  for (RandomTerm& term : terms) {
    correlate(term, problem, plan.model.correlated);
    add_spreads(term, problem, plan, registry);
    constrain_correlations(term, problem, plan);
    for (const std::size_t index : term.parameters) add_once(random->parameters, index);
  }
  check_each_has_a_partner(problem, plan, terms);
  release_random_ends(problem, terms, plan);
  std::ranges::sort(random->parameters);
  random->terms = std::move(terms);
  problem.is_least_squares = false;
  problem.residual_sd.reset();
  problem.random = random;
  std::vector<std::string> names;
  for (const Parameter& spread :
       std::span(problem.parameters).subspan(random->pooled.parameters.size()))
    names.push_back(spread.name);
  return names;
}

}  // namespace nestim
