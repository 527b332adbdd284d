// The sentences around the tables of `fit`.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

std::string_view meaning_of(Status status);
// The same, in words that suit an objective or constraints.
std::string_view meaning_of(const Fit& fit, const Fits& fits);
// "95% profile interval".
std::string interval_title(const Fits& fits, bool is_wald = false);

// How many fits have each status, and what those mean.
std::string status_summary(const Fits& fits);

// The fits' messages, each numbered once however many fits share it. They outlive this.
class Notes {
 public:
  // "[1]", or nothing for an empty message.
  std::string mark(std::string_view message);
  void write(const Sink& sink) const;

 private:
  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::vector<std::string_view> messages_;
};

}  // namespace nestim
