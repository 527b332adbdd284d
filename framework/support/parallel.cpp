#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include <sched.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

// Asking TBB would start it.
std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

// Hands out indices in rising order, so that every index below a failed one has been started.
class Jobs {
 public:
  explicit Jobs(std::size_t count) : count_(count), failed_index_(count) {}

  void work(std::size_t worker, const std::function<void(std::size_t, std::size_t)>& body) {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      try {
        body(index, worker);
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(mutex_);
        if (index < failed_index_) {
          failed_index_ = index;
          failure_ = std::current_exception();
        }
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::size_t count_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::size_t failed_index_;
  std::exception_ptr failure_;
};

thread_local bool inside_arena = false;

}  // namespace

std::size_t worker_count(std::size_t threads) {
  static const std::size_t cores = usable_cores();
  return threads == 0 ? cores : std::min(threads, cores);
}

void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t index, std::size_t worker)>& body) {
  const std::size_t workers = std::min(count, worker_count(threads));
  if (workers <= 1) {
    for (std::size_t index = 0; index < count; ++index) body(index, 0);
    return;
  }

  // A worker is a task rather than a thread, so no stealing can re-enter its state.
  Jobs jobs(count);
  const auto run_workers = [&] {
    tbb::task_group group;
    for (std::size_t worker = 0; worker < workers; ++worker) {
      group.run([&, worker] {
        const bool was_inside = std::exchange(inside_arena, true);
        jobs.work(worker, body);
        inside_arena = was_inside;
      });
    }
    group.wait();
  };
  if (inside_arena)
    tbb::this_task_arena::isolate(run_workers);
  else
    tbb::task_arena(static_cast<int>(worker_count(threads))).execute(run_workers);
  jobs.rethrow_failure();
}

}  // namespace nestim
