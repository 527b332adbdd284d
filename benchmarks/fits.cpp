// Times the fits of any plan through the library, on one thread and without reading the file.
// For each model and strategy it prints the seconds per group, then each group's log-likelihood.
//
// usage: benchmark-fits PLAN
#include <cstdio>

#include <fmt/core.h>

#include <nestim/job/fitter.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/problem/dataset.hpp>

#include "timing.hpp"

namespace nestim::benchmark {
namespace {

void time_plan(const Plan& plan) {
  const Registry registry;
  const auto source = open_file(plan.data.file, plan.data.format);
  const PreparedPlan prepared(plan, *source, registry);
  const Dataset dataset(plan, prepared.columns(), *source, registry);
  SampleStorage storage;
  for (const Job& job : prepared.jobs()) {
    Fitter fitter(prepared, job);
    double seconds = 0;
    std::string logliks;
    for (const Dataset::Group& group : dataset.groups()) {
      const Sample& sample = dataset.sample(group, storage);
      logliks += fmt::format(" {}", fitter.fit(sample).loglik);
      seconds += best_times({[&] { fitter.fit(sample); }}, 3).front();
    }
    fmt::print("{}{}\n", seconds / static_cast<double>(dataset.groups().size()), logliks);
  }
}

}  // namespace
}  // namespace nestim::benchmark

int main(int count, char** arguments) try {
  if (count != 2) throw std::invalid_argument("usage: benchmark-fits PLAN\n");
  nestim::benchmark::time_plan(nestim::read_plan(arguments[1]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
