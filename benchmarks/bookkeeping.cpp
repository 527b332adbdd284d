// What `compare` adds to the fits that it times: each one under its observer, and then bare.
//   benchmark-bookkeeping MINIMIZER PLAN.toml...
#include <cstdio>
#include <exception>
#include <limits>

#include <fmt/core.h>

#include <nestim/plan/read.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/compare/contest.hpp>
#include <nestim/study/compare/timekeeper.hpp>

#include "timing.hpp"

namespace nestim::benchmark {
namespace {

// NaN without an optimum, where only the bare solver pays for a diagnosis.
double time_ratio(const Bout& bout) {
  SampleStorage storage;
  const Sample& sample = bout.dataset->sample(bout.dataset->groups()[bout.group], storage);
  const Diagnosis unknown;
  Pulse pulse;
  Timekeeper keeper({RandomStream(1), 0, std::numeric_limits<std::uint64_t>::max(), unknown},
                    pulse);
  Solver watched(*bout.model, *bout.entrant->strategy, &keeper);
  Solver bare(*bout.model, *bout.entrant->strategy);
  const auto fit_watched = [&] {
    keeper.start_clock(1);
    watched.solve(sample);
  };
  fit_watched();
  if (!is_optimum(watched.diagnosis().status)) return not_a_number;
  const std::vector<double> times = best_times({fit_watched, [&] { bare.solve(sample); }}, 50);
  return times[0] / times[1];
}

void run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw Error("", "usage: benchmark-bookkeeping MINIMIZER PLAN.toml...");
  std::vector<Plan> plans;
  for (auto path = words.begin() + 1; path != words.end(); ++path)
    plans.push_back(read_plan(*path));
  const Contest contest(std::move(plans), {.minimizers = {words[0]}}, Registry());
  std::vector<double> ratios;
  for (const Bout& bout : contest.bouts())
    if (const double ratio = bout.entrant->strategy ? time_ratio(bout) : not_a_number; ratio > 0)
      ratios.push_back(ratio);
  if (ratios.empty()) throw Error("", "no fit found an optimum");
  std::ranges::sort(ratios);
  fmt::print("{}: {} fits; the observer adds {:.1f}% at the median, and at most {:.1f}%\n",
             words[0], ratios.size(), 100 * (ratios[ratios.size() / 2] - 1),
             100 * (ratios.back() - 1));
}

}  // namespace
}  // namespace nestim::benchmark

int main(int argc, char** argv) {
  try {
    nestim::benchmark::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
