// What a study may use.
#pragma once

#include <cstddef>

#include <nestim/registry/registry.hpp>
#include <nestim/support/team.hpp>
#include <nestim/support/watcher.hpp>

namespace nestim {

struct Resources {
  Registry registry;
  std::size_t threads = 0;  // 0: the cores that this process may use
  Team* team = &alone();    // of several processes, only the leader gets results
  Watcher watcher{};

  std::size_t usable_threads() const { return registry.has_callables() ? 1 : threads; }
};

}  // namespace nestim
