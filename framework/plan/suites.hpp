// The plans of suites/, which the build embeds: standard test problems with their known optima.
#pragma once

#include <nestim/plan/read.hpp>

namespace nestim {

struct SuiteProblem {
  std::string_view suite, name;  // "mgh" and "01-rosenbrock"
  std::string_view text;         // TOML, with the credit in its first comment

  Plan plan(const Overrides& overrides = {}) const;
};

// Those of the suites, in order and each once. If there are patterns, such as "hs07*", only those
// whose name matches one. Throws an Error for an unknown suite or a pattern that matches none.
std::vector<SuiteProblem> suite_problems(const std::vector<std::string>& suites,
                                         const std::vector<std::string>& patterns = {});

}  // namespace nestim
