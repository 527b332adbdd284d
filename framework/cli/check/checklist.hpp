// Named checks of one plugin, each of which ends at its first failure.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace nestim::check {

// Thrown by a check that has no means to decide.
struct Skipped : std::runtime_error {
  using runtime_error::runtime_error;
};

// Thrown where nothing that the plugin claims is wrong, but it could serve fits better.
struct Advice : std::runtime_error {
  using runtime_error::runtime_error;
};

template <class... Details>
[[noreturn]] void fail(fmt::format_string<const Details&...> how, const Details&... details) {
  throw std::runtime_error(fmt::format(how, details...));
}

template <class... Details>
void expect(bool holds, fmt::format_string<const Details&...> otherwise,
            const Details&... details) {
  if (!holds) fail(otherwise, details...);
}

class Checklist {
 public:
  // Names what the checks from here on are about, such as "gamma (v3) at scale = 2, shape = 3".
  void turn_to(std::string subject) { subject_ = std::move(subject); }
  // False if the claim fails, or has failed: it is then not tried again, since one fault would be
  // reported many times.
  bool run(std::string_view claim, const std::function<void()>& check);

  // Each is the claim, and on further lines the first place where it came to this, and why.
  const std::vector<std::string>& failures() const { return failures_; }
  const std::vector<std::string>& advice() const { return advice_; }
  const std::vector<std::string>& skips() const { return skips_; }
  std::size_t passed() const { return passed_; }

 private:
  std::string subject_;
  std::vector<std::string> failures_, advice_, skips_;
  std::size_t passed_ = 0;
};

}  // namespace nestim::check
