// Checks for the files that would end the process if the dynamic loader were given them.
// Each says what is wrong, or nothing.
#pragma once

#include <optional>
#include <string>

namespace nestim {

using Defect = std::optional<std::string>;

// Whether the file is a whole library for this machine. Mapping a truncated one raises SIGBUS.
Defect file_defect(const std::string& path);

// Loads the library in a child process. An initialiser that throws or crashes cannot be survived
// in this one: the loader would be left holding its lock.
Defect initialiser_defect(const std::string& path);

}  // namespace nestim
