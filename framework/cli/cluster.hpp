// The flag --mpi, and this process's part in a job.
#pragma once

#include <span>

#include <nestim/cli/commands.hpp>
#include <nestim/support/team.hpp>

namespace nestim {
namespace flags {

inline constexpr Flag mpi{"mpi", "", "Share the work among the ranks that mpiexec started"};

}  // namespace flags

struct Membership {
  Team* team = &alone();
  std::size_t default_threads = 0;
};
const Membership& membership();

// Whether this process only computes, and leaves all printing and files to rank 0.
inline bool is_follower() { return !membership().team->leads(); }

// dispatch(), as one rank of a job if the words ask for that.
Exit dispatch_in_team(const std::vector<std::string>& words);

// Throws if there are several ranks, and one of the inputs can be read only once.
void refuse_streams(std::span<const std::string> inputs);
// Adds a note if a launcher started several copies without --mpi.
void note_idle_launcher(const Arguments& arguments);

}  // namespace nestim
