// The ranks of an MPI job as a team.
#pragma once

#include <functional>
#include <optional>

#include <nestim/support/team.hpp>

namespace nestim {

// What the environment says of a launcher that started several copies of this process.
struct Launch {
  std::size_t copies;
  bool is_first;
};
std::optional<Launch> find_launch();

// Loads MPI and runs `work` on this rank, with the threads that are its share of the machine.
// What any rank throws ends the work of all, and is thrown on the leader alone.
void run_on_ranks(const std::function<void(Team& team, std::size_t threads)>& work);

}  // namespace nestim
