#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fnmatch.h>

#include <nestim/plan/suites.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr auto embedded_problems = std::to_array<SuiteProblem>({
#include "suite_files.inc"
});

std::vector<std::string> distinct(std::span<const SuiteProblem> problems,
                                  std::string_view SuiteProblem::*part) {
  std::vector<std::string> names;
  for (const SuiteProblem& problem : problems)
    if (std::ranges::count(names, problem.*part) == 0) names.emplace_back(problem.*part);
  return names;
}

// A name may leave out the number that it begins with.
bool is_called(const SuiteProblem& problem, const std::string& pattern) {
  const std::string name(problem.name);
  return fnmatch(lower_case(pattern).c_str(), name.c_str(), 0) == 0 ||
         fnmatch(("[0-9][0-9]-" + lower_case(pattern)).c_str(), name.c_str(), 0) == 0;
}

}  // namespace

Plan SuiteProblem::plan(const Overrides& overrides) const {
  return parse_plan(text, fmt::format("{}/{}.toml", suite, name), overrides);
}

std::vector<SuiteProblem> suite_problems(const std::vector<std::string>& suites,
                                         const std::vector<std::string>& patterns) {
  const std::vector<std::string> known = distinct(embedded_problems, &SuiteProblem::suite);
  std::vector<SuiteProblem> problems;
  for (const std::string& typed : suites) {
    const std::string suite = lower_case(typed);
    if (std::ranges::count(known, suite) == 0)
      throw Error("--suite", fmt::format("unknown suite '{}'", typed), suggestion(typed, known));
    if (std::ranges::count(problems, suite, &SuiteProblem::suite) == 0)
      std::ranges::copy_if(embedded_problems, std::back_inserter(problems),
                           [&](const SuiteProblem& problem) { return problem.suite == suite; });
  }
  for (const std::string& pattern : patterns)
    if (std::ranges::none_of(problems, [&](auto& problem) { return is_called(problem, pattern); }))
      throw Error("--problems", fmt::format("no problem of the suite matches '{}'", pattern),
                  suggestion(pattern, distinct(problems, &SuiteProblem::name)));
  std::erase_if(problems, [&](const SuiteProblem& problem) {
    const auto calls = [&](const std::string& pattern) { return is_called(problem, pattern); };
    return !patterns.empty() && std::ranges::none_of(patterns, calls);
  });
  return problems;
}

}  // namespace nestim
