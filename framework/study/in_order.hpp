#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include <nestim/support/parallel.hpp>

namespace nestim {

// Calls work(index, worker, result) for each index below `count`, as parallel_for does, and then
// take(index, result) in the order of the indices, one call at a time. Results are reused, so
// memory does not grow with `count`. Once `work` gives false, no index from that one on is taken.
template <class Result, class Work, class Take>
void parallel_in_order(std::size_t count, std::size_t threads, Work work, Take take) {
  // Workers wait for one another only at the end of a round.
  constexpr std::size_t round_per_worker = 256;
  struct Slot {
    Result result;
    bool is_ready = false;
  };
  std::vector<Slot> slots(std::min(count, round_per_worker * worker_count(threads)));
  std::mutex mutex;
  std::atomic<bool> abandoned = false;
  for (std::size_t first = 0; first < count && !abandoned; first += slots.size()) {
    const std::size_t size = std::min(slots.size(), count - first);
    std::size_t next = 0;
    parallel_for(size, threads, [&](std::size_t index, std::size_t worker) {
      if (abandoned || !work(first + index, worker, slots[index].result)) {
        abandoned = true;
        return;
      }
      const std::scoped_lock lock(mutex);
      for (slots[index].is_ready = true; next < size && slots[next].is_ready; ++next) {
        slots[next].is_ready = false;
        take(first + next, slots[next].result);
      }
    });
  }
}

}  // namespace nestim
