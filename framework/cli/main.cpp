#include <csignal>
#include <exception>
#include <new>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/support/text.hpp>

namespace {

void complain(const std::string& message) {
  nestim::print_to_standard_error(nestim::printable_lines("error: " + message));
}

}  // namespace

int main(int argc, char** argv) {
  // A failed write is then an error like any other, which leaves no temporary file behind.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(nestim::dispatch_in_team({argv + (argc > 0), argv + argc}));
  } catch (const nestim::ClosedPipe&) {
    // The reader wanted no more, so there is nothing to tell.
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return static_cast<int>(nestim::Exit::nothing_done);
}
