// What a study may use.
#pragma once

#include <cstddef>

#include <nestim/registry/registry.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

struct Resources {
  Registry registry;
  std::size_t threads = 0;  // 0: the cores that this process may use
  Team* team = &alone();    // of several processes, only the leader gets results
};

}  // namespace nestim
