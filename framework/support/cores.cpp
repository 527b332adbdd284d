#include <algorithm>
#include <thread>

#include <sched.h>

#include <nestim/support/cores.hpp>

namespace nestim {

CoreSet usable_cores() {
  CoreSet cores;
#ifdef CPU_ISSET
  // Batch systems and containers bind processes to cores, and POSIX has no call that tells.
  if (cpu_set_t bound; sched_getaffinity(0, sizeof bound, &bound) == 0) {
    for (int core = 0, left = CPU_COUNT(&bound); left > 0; ++core) {
      cores.set(core, CPU_ISSET(core, &bound));
      left -= cores[core];
    }
    return cores;
  }
#endif
  const auto count = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, cores.size());
  return ~cores >> (cores.size() - count);
}

}  // namespace nestim
