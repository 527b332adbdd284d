// Which plugin files there are. Names are only ever compared with a directory's listing, never
// joined to a path, so no name reaches outside the search path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/registry/cpu_level.hpp>
#include <nestim/registry/plugin.hpp>

namespace nestim {

inline constexpr const char* plugin_path_variable = "NESTIM_PLUGIN_PATH";

struct PluginFile {
  std::uint32_t kind;
  std::string name;
  CpuLevel tier;
  std::string path;
  const nestim_plugin* entry = nullptr;       // in place of a path, for a plugin in memory
  std::shared_ptr<const Library> callable{};  // in place of both
};

// Beside the program or the shared library that holds this code, wherever it has been moved.
std::filesystem::path locate_bundled();

// The files that run at `highest`, the preferred first: those in `directories`, then in
// NESTIM_PLUGIN_PATH, then the bundled ones, and within a directory from the highest tier down.
std::vector<PluginFile> find_plugin_files(std::span<const std::filesystem::path> directories,
                                          CpuLevel highest);

}  // namespace nestim
