// Holds plugins to the ABI and to their own mathematics.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace nestim {

struct CheckResult {
  std::string subject;  // "distribution weibull"
  bool passed = false;
  std::string findings;  // lines: a count, then each failure and each check that was skipped
};

// Checks each plugin, by name or by file, in a process of its own; with none, all on the search
// path, which `directories` lead. Throws an Error for one that is not there.
std::vector<CheckResult> check_plugins(std::span<const std::string> names_or_files,
                                       const std::vector<std::filesystem::path>& directories);

}  // namespace nestim
