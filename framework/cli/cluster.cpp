#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/mpi/ranks.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

Membership own_membership;

}  // namespace

const Membership& membership() { return own_membership; }

// The job begins before the flags are read, so that a mistake in them is printed once.
Exit dispatch_in_team(const std::vector<std::string>& words) {
  if (std::ranges::count(words, flags::mpi.spelling()) == 0) return dispatch(words);
  Exit exit = Exit::done;
  run_on_ranks([&](Team& team, std::size_t threads) {
    own_membership = {&team, threads};
    exit = dispatch(words);
  });
  return exit;
}

void refuse_streams(std::span<const std::string> inputs) {
  if (membership().team->size() == 1) return;
  for (const std::string& input : inputs) {
    std::error_code ignored;  // whoever opens it says what is wrong with a path
    if (input == "-" || std::filesystem::is_other(input, ignored))
      throw Error(flags::mpi.spelling(),
                  fmt::format("{} would reach only one rank",
                              input == "-" ? "standard input" : "the stream '" + input + "'"),
                  "Save it to a file that every rank can read.");
  }
}

void note_idle_launcher(const Arguments& arguments) {
  const std::optional<Launch> launch = find_launch();
  if (!launch || !launch->is_first || arguments.has(flags::mpi)) return;
  print_notes(std::array{fmt::format("{} copies were started, and each does all of its work. To "
                                     "share one job among them, add --mpi.",
                                     launch->copies)},
              arguments);
}

}  // namespace nestim
