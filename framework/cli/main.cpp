#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/report/writers/output_file.hpp>
#include <nestim/report/writers/temporary_file.hpp>
#include <nestim/support/text.hpp>

namespace {

// An exception would need memory of its own, and a plugin would report it as its own failure.
[[noreturn]] void end_out_of_memory() {
  static std::mutex first_thread;
  first_thread.lock();
  nestim::TemporaryFile::remove_all();
  nestim::print_to_standard_error(
      "error: out of memory\n  Allow the process more, use fewer threads, or split the job.\n");
  std::_Exit(static_cast<int>(nestim::Exit::nothing_done));
}

}  // namespace

int main(int argc, char** argv) {
  // A failed write is then an error like any other, which leaves no temporary file behind.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  nestim::TemporaryFile::remove_at_signals();
  std::set_new_handler(end_out_of_memory);
  try {
    return static_cast<int>(nestim::dispatch_in_team({argv + (argc > 0), argv + argc}));
  } catch (const nestim::ClosedPipe&) {
    // The reader wanted no more, so there is nothing to tell.
  } catch (const std::bad_alloc&) {
    end_out_of_memory();
  } catch (const std::exception& error) {
    nestim::print_to_standard_error(nestim::printable_lines("error: " + std::string(error.what())));
  }
  return static_cast<int>(nestim::Exit::nothing_done);
}
