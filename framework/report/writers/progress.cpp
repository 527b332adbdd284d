#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <nestim/report/writers/progress.hpp>

namespace nestim {
namespace {

using namespace std::chrono_literals;

std::string duration_in_words(double seconds) {
  const auto whole = static_cast<long>(std::ceil(std::min(seconds, 1e9)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && std::string_view(terminal) == "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void replace_line(const std::string& line) { std::fputs(("\r" + line + "\x1b[K").c_str(), stderr); }

}  // namespace

std::string progress_line(double share, double seconds_so_far, std::size_t width) {
  constexpr std::size_t length = 30;
  share = std::clamp(share, 0.0, 1.0);
  std::string words = fmt::format("{:3}%", static_cast<int>(100 * share));
  if (share > 0) words += "  " + duration_in_words(seconds_so_far * (1 - share) / share) + " left";
  const std::string filled(static_cast<std::size_t>(share * length), '#');
  const std::string line = fmt::format("[{:.<{}}] {}", filled, length, words);
  return line.size() < width ? line : words.substr(0, width - 1);
}

ProgressBar::ProgressBar(bool wanted)
    : enabled_(wanted && can_redraw()), start_(Clock::now()), next_(start_ + 300ms) {}

ProgressBar::~ProgressBar() {
  if (shown_) replace_line("");
}

void ProgressBar::update(double share) {
  if (!enabled_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + 100ms;
  shown_ = true;
  replace_line(
      progress_line(share, std::chrono::duration<double>(now - start_).count(), terminal_width()));
}

}  // namespace nestim
