#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace nestim {

enum class CpuLevel { baseline, v3, v4 };
inline constexpr std::array cpu_levels{CpuLevel::baseline, CpuLevel::v3, CpuLevel::v4};

// The best CPU tier that this CPU and operating system run.
CpuLevel supported_cpu_level();
std::string_view name_of(CpuLevel tier);

// The tier asked for, or else NESTIM_CPU_LEVEL, or else the best. An Error if this CPU lacks it.
CpuLevel chosen_cpu_level(std::optional<CpuLevel> asked = {});

}  // namespace nestim
