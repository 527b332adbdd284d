#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <vector>

namespace nestim::benchmark {

// The seconds that each job takes, at its best of `rounds`. The jobs take turns, so that a busy
// spell of the machine cannot favour one of them.
inline std::vector<double> best_times(const std::vector<std::function<void()>>& jobs, int rounds) {
  std::vector<double> best(jobs.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const auto start = std::chrono::steady_clock::now();
      jobs[job]();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      best[job] = std::min(best[job], taken.count());
    }
  }
  return best;
}

}  // namespace nestim::benchmark
