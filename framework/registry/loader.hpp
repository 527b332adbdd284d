#pragma once

#include <string_view>

#include <nestim/registry/plugin.hpp>
#include <nestim/registry/search_path.hpp>

namespace nestim {

// Loads and checks a plugin, once per process. One that cannot be used throws an Error at `place`.
const Library& load_plugin(const PluginFile& file, std::string_view place);

}  // namespace nestim
