// Independent jobs in child processes, for code that may crash or never return.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace nestim {

// A job shows that it is alive by changing this.
using Pulse = std::atomic<std::uint64_t>;

struct IsolatedJobs {
  std::size_t count = 0;
  // Runs in a copy of the process as it was at some time during run_isolated(), and must not
  // throw. What it prints goes to standard error.
  std::function<std::string(std::size_t index, Pulse& pulse)> work;

  // The rest run on the caller's thread, for the jobs in any order.
  // The seconds without a pulse after which a job is ended; may be infinite.
  std::function<double(std::size_t index)> patience;
  // Each job gets one of these: what `work` returned, or a phrase such as "crashed (Aborted)".
  std::function<void(std::size_t index, std::string_view result)> take;
  std::function<void(std::size_t index, std::string_view fate)> lose;
};

// On worker_count(processes) processes, none of which outlives the call. A job that runs out of
// memory says nothing of its code, so that throws std::bad_alloc here.
void run_isolated(const IsolatedJobs& jobs, std::size_t processes);

}  // namespace nestim
