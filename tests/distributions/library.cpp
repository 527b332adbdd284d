#include "library.hpp"

#include <sstream>
#include <stdexcept>

#include <dlfcn.h>
#include <doctest/doctest.h>

namespace nestim::testing {
namespace {

bool can_run([[maybe_unused]] const std::string& level) {
#if defined(__x86_64__)
  if (level == "v3") return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (level == "v4") return __builtin_cpu_supports("avx512dq");
#endif
  return false;
}

const nestim_distribution* load(const std::string& name, const std::string& level) {
  const bool shifted = name.starts_with("shifted-");
  const std::string family = shifted ? name.substr(8) : name;
  const std::string folder =
      family.starts_with("bare-") ? NESTIM_TEST_PLUGIN_DIR : NESTIM_PLUGIN_DIR;
  void* library = dlopen((folder + "/distribution-" + family + level + ".so").c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto* plugin = static_cast<const nestim_plugin*>(dlsym(library, "nestim_entry"));
  REQUIRE(plugin->name == family);
  const auto* table = static_cast<const nestim_distribution*>(plugin->functions);
  return shifted ? table->shifted : table;
}

}  // namespace

std::vector<std::string> runnable_levels() {
  std::vector<std::string> levels{""};
  std::istringstream built(NESTIM_BUILT_LEVELS);
  for (std::string level; built >> level;) {
    if (can_run(level)) levels.push_back("." + level);
  }
  return levels;
}

Distribution::Distribution(const std::string& name, const std::string& level)
    : Family(load(name, level)) {}

}  // namespace nestim::testing
