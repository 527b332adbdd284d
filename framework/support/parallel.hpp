// Independent jobs on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace nestim {

// The threads that a request for `threads` gets: at most, and for 0 exactly, the cores that this
// process may use.
std::size_t worker_count(std::size_t threads);

// Calls body(index, worker) for each index below `count`. `worker` is below worker_count(threads),
// and no two calls with the same `worker` overlap, so it can index state that is reused.
// Once a call throws no more are started, and the exception of the lowest index is rethrown.
// A call from inside `body` shares this one's threads, and numbers its workers on its own.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t index, std::size_t worker)>& body);

}  // namespace nestim
