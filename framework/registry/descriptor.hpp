#pragma once

#include <cstdint>

#include <nestim/abi/nestim.h>
#include <nestim/registry/library_file.hpp>

namespace nestim {

// Why the framework cannot safely use this entry as a plugin of that kind, if it cannot.
Defect descriptor_defect(const nestim_plugin& entry, std::uint32_t kind);

}  // namespace nestim
