#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include <nestim/support/parallel.hpp>
#include <nestim/support/team.hpp>
#include <nestim/support/wire.hpp>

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

// The same over a team, whose leader alone takes results. Among several ranks `work` cannot give
// up.
template <class Result, class Work, class Take>
void shared_in_order(Team& team, std::size_t count, std::size_t threads, Work work, Take take) {
  if (team.size() == 1) return parallel_in_order<Result>(count, threads, work, take);
  // Smaller than for threads, since the leader holds a round of the whole team.
  constexpr std::size_t round_per_worker = 64;
  std::vector<Result> results(
      std::min(count, team.as_leader_has(round_per_worker * worker_count(threads) * team.size())));
  for (std::size_t first = 0; first < count; first += results.size()) {
    const Hand hand = team.deal(std::min(results.size(), count - first));
    parallel_for(hand.size(), threads, [&](std::size_t turn, std::size_t worker) {
      work(first + hand[turn], worker, results[hand[turn]]);
    });
    team.pool(hand.units, Team::Audience::leader,
              [&](std::size_t index, Wire& wire) { wire(results[index]); });
    for (std::size_t index = 0; index < hand.units; ++index) {
      if (team.leads()) take(first + index, results[index]);
      results[index] = {};  // or a rank would come to hold a result in every place
    }
  }
}

}  // namespace nestim
