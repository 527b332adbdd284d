#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <nestim/support/checkpoint.hpp>
#include <nestim/support/cores.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

using Body = std::function<void(std::size_t, std::size_t)>;

// The cores that a call has and is not using. Calls nested in it draw on the same number.
using IdleCores = std::atomic<std::ptrdiff_t>;
thread_local IdleCores* enclosing_cores = nullptr;

// The caller's thread as worker 0, and one more for each core that is or falls idle.
class Crew {
 public:
  Crew(std::size_t count, std::size_t workers, const Body& body, IdleCores& idle)
      : count_(count), workers_(workers), body_(body), idle_(idle), failed_index_(count) {
    threads_.reserve(workers - 1);
  }

  void run() {
    work(0);
    wait_for_others();
    for (std::thread& thread : threads_) thread.join();
    --idle_;
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Indices go out in rising order, so that every index below a failed one has been started.
  void work(std::size_t worker) {
    const Vigil::Scope scope(vigil_);
    IdleCores* const outer = std::exchange(enclosing_cores, &idle_);
    for (std::size_t index = next_++; index < count_; index = next_++) {
      try {
        checkpoint();
        if (worker == 0) recruit();
        body_(index, worker);
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(mutex_);
        if (index < failed_index_) {
          failed_index_ = index;
          failure_ = std::current_exception();
        }
      }
    }
    enclosing_cores = outer;
    ++idle_;
    const std::scoped_lock lock(mutex_);
    ++finished_;
    has_finished_.notify_one();
  }

  // The watcher is called on the caller's thread alone, which therefore cannot just sleep.
  void wait_for_others() {
    const auto are_finished = [&] {
      std::unique_lock lock(mutex_);
      return has_finished_.wait_for(lock, Vigil::period,
                                    [&] { return finished_ > threads_.size(); });
    };
    while (vigil_ && !are_finished()) vigil_->poll();
  }

  void recruit() {
    std::ptrdiff_t idle = idle_;
    while (threads_.size() + 1 < workers_ && idle > 0 && next_ < count_) {
      if (!idle_.compare_exchange_weak(idle, idle - 1)) continue;
      try {
        threads_.emplace_back(&Crew::work, this, threads_.size() + 1);
      } catch (const std::system_error&) {
        // Under a limit on memory or processes, the threads that there are do the work.
        workers_ = threads_.size() + 1;
      }
    }
  }

  std::size_t count_, workers_;
  const Body& body_;
  IdleCores& idle_;
  std::vector<std::thread> threads_;
  std::atomic<std::size_t> next_ = 0;
  Vigil* vigil_ = Vigil::current();
  std::mutex mutex_;
  std::condition_variable has_finished_;
  std::size_t finished_ = 0;
  std::size_t failed_index_;
  std::exception_ptr failure_;
};

}  // namespace

std::size_t worker_count(std::size_t threads) {
  static const std::size_t cores = usable_cores().count();
  return threads == 0 ? cores : std::min(threads, cores);
}

void parallel_for(std::size_t count, std::size_t threads, const Body& body) {
  const std::size_t workers = std::min(count, worker_count(threads));
  if (workers <= 1) {
    for (std::size_t index = 0; index < count; ++index) {
      checkpoint();
      body(index, 0);
    }
    return;
  }
  IdleCores own_cores = static_cast<std::ptrdiff_t>(worker_count(threads)) - 1;
  Crew(count, workers, body, enclosing_cores ? *enclosing_cores : own_cores).run();
}

}  // namespace nestim
