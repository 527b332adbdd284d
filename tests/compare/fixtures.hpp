// Comparing on simulated columns, from a plan written in the test.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <nestim/study/compare/compare.hpp>
#include <nestim/support/isolated.hpp>

#include "fit/fixtures.hpp"
#include "report/scratch_folder.hpp"

namespace nestim::test {

using Outcome = Run::Outcome;

inline const std::string weibull = "[model]\ndistribution = 'shifted-weibull'\n";

inline std::string csv_of(const Column& x, const Column& y = {}) {
  std::string text = y.empty() ? "x\n" : "x,y\n";
  for (std::size_t row = 0; row < x.size(); ++row)
    text += y.empty() ? fmt::format("{}\n", x[row]) : fmt::format("{},{}\n", x[row], y[row]);
  return text;
}

// It has a maximum well inside.
inline Column regular_sample() { return weibull_sample(100, 2, 1); }

// As the program runs them.
inline CompareSettings isolated(CompareSettings settings) {
  settings.isolate = run_isolated;
  return settings;
}

inline Comparison compare_on(const std::string& plan, const std::string& data,
                             const CompareSettings& settings = {}, std::size_t threads = 1) {
  const ScratchFolder folder;
  folder.write("data.csv", data);
  return compare(
      {parse_plan(plan, "plan.toml", {Override::text("data.file", folder / "data.csv", "")})},
      isolated(settings), {Registry({.directories = {ROGUE_DIR}}), threads});
}

inline Comparison compare_objective(const std::string& plan, const CompareSettings& settings = {}) {
  return compare({parse_plan(plan)}, isolated(settings),
                 {Registry({.directories = {ROGUE_DIR}}), 1});
}

// More keys of [model] may follow.
inline const std::string rosenbrock = R"toml(
[parameters]
x = { start = -1.2 }
y = { start = 1 }
[model]
residuals = ["10*(y - x^2)", "1 - x"]
)toml";

inline Comparison compare_on_regular(const CompareSettings& settings,
                                     const std::string& more_plan = "") {
  return compare_on(weibull + more_plan, csv_of(regular_sample()), settings);
}

}  // namespace nestim::test
