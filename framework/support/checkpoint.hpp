// Where long work lets its caller's Watcher in.
#pragma once

#include <chrono>
#include <exception>
#include <mutex>
#include <thread>

#include <nestim/support/watcher.hpp>

namespace nestim {

// Throws if the run is to end. It costs a reading of the clock at most, and belongs in every loop
// that may last a second without evaluating a criterion. Any thread may call it.
void checkpoint();
void note_progress(double share);
// For an exception of the caller's own code that cannot pass through a plugin. The run ends at the
// next checkpoint, and watched() throws this.
void stop_run(std::exception_ptr cause);

// One call into the library, shared by all its threads.
class Vigil {
 public:
  static constexpr std::chrono::milliseconds period{50};

  explicit Vigil(const Watcher& watcher);

  // That of this thread; null outside of any call.
  static Vigil* current();
  class Scope {
   public:
    explicit Scope(Vigil* vigil);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Vigil* outer_;
  };

  // Calls the watcher if that is due, and this is its thread. False if the run is to end.
  bool poll() noexcept;
  void note(double share) { share_.store(share, std::memory_order_relaxed); }
  void stop(std::exception_ptr cause);
  // Throws the first cause, if there is one.
  void rethrow() const;

 private:
  const Watcher& watcher_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due_;
  std::atomic<double> share_ = 0;
  double share_told_ = 0;  // threads note theirs in no order
  std::atomic<bool> is_stopped_ = false;
  mutable std::mutex mutex_;
  std::exception_ptr cause_;
};

// What `work` gives, with its checkpoints answering to `watcher`.
template <class Work>
auto watched(const Watcher& watcher, Work&& work) {
  Vigil vigil(watcher);
  const Vigil::Scope scope(&vigil);
  try {
    auto result = work();
    vigil.rethrow();
    return result;
  } catch (...) {
    vigil.rethrow();
    throw;
  }
}

}  // namespace nestim
