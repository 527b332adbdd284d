#include "report.hpp"

#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>

namespace nestim::reliability {

CommandLine::CommandLine(int count, char** arguments, const std::set<std::string>& known) {
  for (const std::string argument : std::span(arguments, count).subspan(1)) {
    if (known.contains(argument)) {
      flags_.insert(argument);
    } else if (argument.starts_with("--")) {
      throw std::invalid_argument("there is no flag " + argument);
    } else {
      words_.push_back(argument);
    }
  }
}

std::string CommandLine::word(std::size_t index, const std::string& otherwise) const {
  return index < words_.size() ? words_[index] : otherwise;
}

std::vector<std::string> CommandLine::words_from(std::size_t index) const {
  if (index >= words_.size()) throw std::invalid_argument("name at least one case");
  return {words_.begin() + static_cast<std::ptrdiff_t>(index), words_.end()};
}

void print_record(const std::string& name, const TimedFit& timed, double value) {
  const Fit& fit = timed.fit;
  fmt::print("{}\t{}\t{}\t{}\t{:.0f}\t{}", name, name_of(fit.status), value, fit.evaluations,
             1e6 * timed.seconds, fit.message);
  for (const auto* estimates : {&fit.parameters, &fit.derived})
    for (const Estimate& each : *estimates)
      fmt::print("\t{} {} {} {} {}", each.name, each.estimate, each.std_error, each.lower,
                 each.upper);
  fmt::print("\n");
  // If the next case crashes or hangs, the output shows which it is.
  std::fflush(stdout);
}

}  // namespace nestim::reliability
