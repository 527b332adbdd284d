#pragma once

#include <exception>
#include <utility>

#include <nestim/abi/nestim.h>

namespace nestim {

// Carries an exception from a callback past the plugin that called it, which may be plain C.
class Relay {
 public:
  template <class Callback>
  nestim_status run(Callback&& callback) noexcept {
    if (pending_) return NESTIM_FAILED;
    try {
      return callback();
    } catch (...) {
      pending_ = std::current_exception();
      return NESTIM_FAILED;
    }
  }

  // Call once the plugin has returned.
  void rethrow() {
    if (pending_) std::rethrow_exception(std::exchange(pending_, nullptr));
  }

 private:
  std::exception_ptr pending_;
};

}  // namespace nestim
