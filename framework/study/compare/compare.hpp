// Comparing minimizers, or the strategies of plans, on every group and model of those plans.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <nestim/data/data.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/result/comparison.hpp>
#include <nestim/study/resources.hpp>

namespace nestim {

struct IsolatedJobs;

struct CompareSettings {
  // Names, patterns such as "nlopt:LD_*", "all" or "auto", and sweeps such as
  // "newton(tolerance=1e-4,1e-8)". Each takes the place of the outermost chain of minimizers of
  // every strategy. If there is none, the strategies are compared as they stand.
  std::vector<std::string> minimizers;
  std::size_t starts = 1;
  double spread = 0.5;  // the farthest that a later start lies from the first, in scaled units
  std::uint64_t budget = 100'000;
  double patience = 5;  // the seconds that an isolated run may go without a new evaluation
  bool raw = false;     // for every strategy that names a minimizer
  // The program's, which makes each run in a child process. Without it they run on threads, and a
  // minimizer that crashes or hangs takes the caller with it.
  void (*isolate)(const IsolatedJobs& jobs, std::size_t processes) = nullptr;
};

// A mistake in a plan, its data or a name throws an Error before anything is run. A plugin that
// then fails is only a row of the result.
Comparison compare(const std::vector<Plan>& plans, const CompareSettings& settings = {},
                   const Resources& resources = {});
// The same with an entry of `data` for each plan, or one for all that have data.
Comparison compare(const std::vector<Plan>& plans, const std::vector<Data>& data,
                   const CompareSettings& settings, const Resources& resources);

}  // namespace nestim
