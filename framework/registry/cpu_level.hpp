#pragma once

#include <string_view>

namespace nestim {

enum class CpuLevel { baseline, v3, v4 };

// The best level that this CPU and operating system run.
CpuLevel supported_cpu_level();
std::string_view name_of(CpuLevel level);

}  // namespace nestim
