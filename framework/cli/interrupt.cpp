#include <csignal>
#include <cstdlib>
#include <ctime>

#include <nestim/cli/interrupt.hpp>

namespace nestim {
namespace {

std::atomic<bool> interrupted;
std::atomic<double> first_time;
struct sigaction earlier_action;

// One request may arrive twice: `timeout` signals both the process and its group.
extern "C" void on_interrupt(int signal) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  double first = 0;
  if (!first_time.compare_exchange_strong(first, now) && now - first >= 1) {
    sigaction(signal, &earlier_action, nullptr);
    std::raise(signal);
  }
  interrupted = true;
}

}  // namespace

const std::atomic<bool>& catch_interrupt() {
  sigaction(SIGINT, nullptr, &earlier_action);
  if (earlier_action.sa_handler != SIG_IGN) std::signal(SIGINT, on_interrupt);
  return interrupted;
}

void end_as_interrupted() {
  sigaction(SIGINT, &earlier_action, nullptr);
  std::raise(SIGINT);
  std::_Exit(128 + SIGINT);
}

}  // namespace nestim
