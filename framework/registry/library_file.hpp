// A check for the files that would end the process if the dynamic loader were given them.
#pragma once

#include <string>

#include <nestim/registry/defect.hpp>

namespace nestim {

// Whether the file is a whole library. Mapping a truncated one raises SIGBUS.
Defect file_defect(const std::string& path);

}  // namespace nestim
