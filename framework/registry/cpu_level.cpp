#include <cstdlib>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <nestim/registry/cpu_level.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr const char* tier_variable = "NESTIM_CPU_LEVEL";

std::optional<CpuLevel> tier_in_environment() {
  const char* typed = std::getenv(tier_variable);
  if (typed == nullptr || *typed == '\0') return {};
  std::vector<std::string> names;
  for (const CpuLevel tier : cpu_levels) {
    if (equal_ignoring_case(typed, name_of(tier))) return tier;
    names.emplace_back(name_of(tier));
  }
  throw Error(tier_variable, fmt::format("there is no CPU level '{}'", typed),
              fmt::format("Use {}.", list_in_words(names, "or")));
}

}  // namespace

CpuLevel supported_cpu_level() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                  __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool v4 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl");
  if (v3) return v4 ? CpuLevel::v4 : CpuLevel::v3;
#endif
  return CpuLevel::baseline;
}

std::string_view name_of(CpuLevel tier) {
  constexpr std::array<std::string_view, cpu_levels.size()> names{"baseline", "v3", "v4"};
  return names.at(static_cast<std::size_t>(tier));
}

CpuLevel chosen_cpu_level(std::optional<CpuLevel> asked) {
  const CpuLevel best = supported_cpu_level();
  const CpuLevel tier = asked ? *asked : tier_in_environment().value_or(best);
  if (tier > best) {
    throw Error(asked ? "" : tier_variable,
                fmt::format("this CPU cannot run level {}", name_of(tier)),
                fmt::format("The highest that it runs is {}.", name_of(best)));
  }
  return tier;
}

}  // namespace nestim
