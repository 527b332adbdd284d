// What `compare` adds to the fits that it times: each one under its observer, and then bare.
//   benchmark-bookkeeping MINIMIZER PLAN.toml...
#include <cstdio>
#include <exception>
#include <limits>

#include <fmt/format.h>

#include <nestim/plan/read.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/compare/benchmark.hpp>
#include <nestim/study/compare/run_observer.hpp>

#include "timing.hpp"

namespace nestim::benchmark {
namespace {

// NaN without an optimum, where only the bare solver pays for a diagnosis.
double time_ratio(const RunSpec& spec) {
  SampleStorage storage;
  const Sample& sample = spec.dataset->sample(spec.dataset->groups()[spec.group], storage);
  const Diagnosis unknown;
  Pulse pulse;
  RunObserver observer({RandomStream(1), 0, std::numeric_limits<std::uint64_t>::max(), unknown},
                       pulse);
  Solver watched(*spec.model, *spec.configuration->strategy, &observer);
  Solver bare(*spec.model, *spec.configuration->strategy);
  const auto fit_watched = [&] {
    observer.start_clock(1);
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
  const Benchmark comparison(plans, {}, {.minimizers = {words[0]}}, Registry());
  std::vector<double> ratios;
  for (const RunSpec& spec : comparison.runs())
    if (const double ratio = spec.configuration->strategy ? time_ratio(spec) : not_a_number;
        ratio > 0)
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
