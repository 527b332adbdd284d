// What `plugin list` shows.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <nestim/registry/registry.hpp>
#include <nestim/report/writers/format.hpp>

namespace nestim {

// One name that a plan may use.
struct PluginRow {
  std::string kind, name, summary;
  std::vector<std::string> parameters, options, capabilities;
  std::string cpu_level;
  std::filesystem::path path;
  std::string error;  // why it cannot be loaded; then only the kind and name are known
};

// Loads every plugin on the search path.
std::vector<PluginRow> describe_plugins(const Registry& registry);

void write_plugins(std::span<const PluginRow> rows, Format format, const Sink& sink);

}  // namespace nestim
