// Following a long call, and stopping it.
#pragma once

#include <atomic>
#include <functional>
#include <stdexcept>

namespace nestim {

// Each member may be empty.
struct Watcher {
  // Called on the caller's own thread, about 20 times a second and never in a call that is shorter,
  // with the share of the fits, samples or runs that is done. Whatever it throws stops the work,
  // and comes out of the call.
  std::function<void(double share)> progress{};
  // Once any thread sets it, the call soon throws Stopped.
  const std::atomic<bool>* stop = nullptr;
};

struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("the run was stopped") {}
};

}  // namespace nestim
