// A progress bar with the time left.
#pragma once

#include <chrono>
#include <string>

namespace nestim {

// "[########............]  40%  1 min 30 s left", without the bar if that would exceed `width`.
std::string progress_line(double share, double seconds_so_far, std::size_t width);

// Shows on standard error if that is a terminal, once the work has lasted long enough to need it,
// and wipes itself at the end. One thread at a time may use it.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Cheap enough to call after every small piece of work.
  void update(double share);

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool shown_ = false;
  Clock::time_point start_, next_;
};

}  // namespace nestim
