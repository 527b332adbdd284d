// Named checks of one plugin, each of which ends at its first failure.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace nestim::check {

using Values = std::vector<double>;

// Thrown by a check that the plugin gives no means to run.
struct Skipped : std::runtime_error {
  using runtime_error::runtime_error;
};

template <class... Details>
void expect(bool holds, fmt::format_string<const Details&...> otherwise,
            const Details&... details) {
  if (!holds) throw std::runtime_error(fmt::format(otherwise, details...));
}

class Checklist {
 public:
  // Names what the checks from here on are about, such as "gamma (v3) at scale = 2, shape = 3".
  void turn_to(std::string subject) { subject_ = std::move(subject); }
  // A claim that has failed is not tried again: one fault would be reported many times.
  void run(std::string_view claim, const std::function<void()>& check);

  // Each is the claim, and on a second line where and how it failed, or why it was skipped.
  const std::vector<std::string>& failures() const { return failures_; }
  const std::vector<std::string>& skips() const { return skips_; }
  std::size_t passed() const { return passed_; }

 private:
  std::string subject_;
  std::vector<std::string> failures_, skips_;
  std::size_t passed_ = 0;
};

// Adds `weight` times `row` to `totals`, which may start empty.
void add(Values& totals, double weight, const Values& row);
// The columns of order 2 at `point`, with each derivative replaced by a difference of the one
// before. `units` are the changes in each variable that count as large.
Values differenced(const std::function<Values(const Values&)>& columns, const Values& point,
                   const Values& units);

// The largest difference between columns, over the largest column, each in those units.
struct Gap {
  double size = 0;
  std::size_t column = 0;
};
Gap gap_between(const Values& found, const Values& expected, const Values& units);

// Compares columns, and names the worst if they differ.
struct Ruler {
  std::vector<std::string> variables;
  Values units;

  void expect_close(const Values& found, const Values& expected, double tolerance,
                    std::string_view where) const;
};

// The same numbers in (0, 1) for the same seed.
Values draws(std::size_t count, unsigned seed);

}  // namespace nestim::check
