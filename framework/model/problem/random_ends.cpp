#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/problem/random_ends.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

// Empty unless that end is an argument.
std::span<const std::size_t> movers_of_end(const Problem& problem, Side side) {
  const SupportEnd& end = problem.distribution.end(side);
  if (end.kind != SupportEnd::Kind::parameter) return {};
  return problem.arguments[end.parameter].parameters();
}

std::vector<std::size_t> effects_among(std::span<const std::size_t> parameters,
                                       const RandomTerm& term) {
  std::vector<std::size_t> effects;
  for (std::size_t i = 0; i < term.size(); ++i)
    if (std::ranges::count(parameters, term.parameters[i]) > 0) effects.push_back(i);
  return effects;
}

bool is_one_plain_effect(const std::vector<std::size_t>& effects, const RandomTerm& term) {
  return effects.size() == 1 && (effects[0] == 0 || effects[0] >= term.correlated);
}

[[noreturn]] void refuse_random_end(const Plan& plan, const Parameter& parameter,
                                    std::string_view cause, std::string_view remedy) {
  throw Error(plan.place("parameters." + parameter.name + ".random"),
              fmt::format("'{}' moves an end of the support, {}", parameter.name, cause),
              std::string(remedy));
}

void check_suits_quadrature(const Problem& problem, const std::vector<RandomTerm>& terms,
                            const Plan& plan) {
  constexpr std::size_t most_for_quadrature = 3;
  if (terms.size() == 1 && terms[0].size() <= most_for_quadrature) return;
  for (const RandomTerm& term : terms)
    for (const std::size_t index : term.parameters)
      if (const Parameter& parameter = problem.parameters[index];
          parameter.pivot || parameter.moves_support)
        refuse_random_end(
            plan, parameter,
            "so the integral over its deviations stops at each group's nearest "
            "value. Laplace's method, which these effects need, cannot allow for that",
            "Keep to one column with at most three random parameters, or give this "
            "one a value for each level with `per`.");
}

}  // namespace

bool moves_declared_end(const Problem& problem, std::size_t parameter) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    return std::ranges::count(movers_of_end(problem, side), parameter) > 0;
  });
}

void release_random_ends(Problem& problem, const std::vector<RandomTerm>& terms, const Plan& plan) {
  check_suits_quadrature(problem, terms, plan);
  const RandomTerm& term = terms.front();
  for (const Side side : both_sides) {
    const std::span movers = movers_of_end(problem, side);
    const std::vector<std::size_t> effects = effects_among(movers, term);
    if (effects.empty()) continue;
    const Parameter& last = problem.parameters[term.parameters[effects.back()]];
    if (effects.size() > 1)
      refuse_random_end(plan, last,
                        "and so does another random parameter. The integral then has corners",
                        "Let only one of them be random.");
    if (!is_one_plain_effect(effects, term))
      refuse_random_end(plan, last, "and only one such parameter can be correlated",
                        "Leave it out of `correlated`.");
    for (const std::size_t index : movers) {
      problem.parameters[index].pivot.reset();
      problem.parameters[index].moves_support = false;
    }
  }
}

std::vector<RandomEnd> random_ends(const Problem& problem) {
  const RandomTerm& term = problem.random->terms.front();
  std::vector<RandomEnd> ends;
  for (const Side side : both_sides)
    if (const auto effects = effects_among(movers_of_end(problem, side), term); !effects.empty())
      ends.push_back({problem.distribution.end(side).parameter, effects[0], side == Side::lower});
  for (std::size_t k = 0; problem.distribution.is_discrete() && k < problem.arguments.size(); ++k) {
    const Argument& argument = problem.arguments[k];
    const std::vector<std::size_t> effects = effects_among(argument.parameters(), term);
    if (!argument.curve || argument.link != LinkFunction::identity ||
        !is_one_plain_effect(effects, term) ||
        !problem.parameters[term.parameters[effects[0]]].linear)
      continue;
    const nestim_parameter& declared = problem.distribution.parameters()[k];
    if (std::isfinite(declared.lower)) ends.push_back({k, effects[0], false, declared.lower});
    if (std::isfinite(declared.upper)) ends.push_back({k, effects[0], true, declared.upper});
  }
  return ends;
}

}  // namespace nestim
