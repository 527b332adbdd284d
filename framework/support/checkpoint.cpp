#include <algorithm>
#include <utility>

#include <nestim/support/checkpoint.hpp>

namespace nestim {
namespace {

thread_local Vigil* current_vigil = nullptr;

}  // namespace

void checkpoint() {
  if (Vigil* const vigil = current_vigil; vigil && !vigil->poll()) throw Stopped();
}

void note_progress(double share) {
  if (current_vigil) current_vigil->note(share);
}

void stop_run(std::exception_ptr cause) {
  if (current_vigil) current_vigil->stop(std::move(cause));
}

Vigil::Vigil(const Watcher& watcher) : watcher_(watcher) {
  if (watcher.progress) due_ = std::chrono::steady_clock::now() + period;
}

Vigil* Vigil::current() { return current_vigil; }

Vigil::Scope::Scope(Vigil* vigil) : outer_(std::exchange(current_vigil, vigil)) {}

Vigil::Scope::~Scope() { current_vigil = outer_; }

bool Vigil::poll() noexcept {
  if (is_stopped_.load(std::memory_order_relaxed)) return false;
  try {
    if (watcher_.stop && watcher_.stop->load(std::memory_order_relaxed)) throw Stopped();
    if (watcher_.progress && std::this_thread::get_id() == caller_ &&
        std::chrono::steady_clock::now() >= due_) {
      const Scope outside(nullptr);  // the watcher may itself use the library
      share_told_ = std::max(share_told_, share_.load(std::memory_order_relaxed));
      watcher_.progress(share_told_);
      due_ = std::chrono::steady_clock::now() + period;
    }
    return true;
  } catch (...) {
    stop(std::current_exception());
    return false;
  }
}

void Vigil::stop(std::exception_ptr cause) {
  const std::scoped_lock lock(mutex_);
  if (!cause_) cause_ = std::move(cause);
  is_stopped_ = true;
}

void Vigil::rethrow() const {
  if (!is_stopped_) return;
  const std::scoped_lock lock(mutex_);
  std::rethrow_exception(cause_);
}

}  // namespace nestim
