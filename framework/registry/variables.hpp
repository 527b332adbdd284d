// An instance of an objective plugin, and the variables that it declares.
#pragma once

#include <span>
#include <string_view>

#include <nestim/registry/plugin.hpp>

namespace nestim {

// There is one of `options` for each of the plugin's. If it refuses them, the Error is at `place`.
PluginInstance make_objective(const ObjectivePlugin& plugin, std::span<const double> options,
                              std::string_view place = {});

// They last as long as the instance. Throws an Error at `place` unless there are some, and each has
// a name of its own, bounds that leave it a value, and no infinite start.
std::span<const nestim_variable> variables_of(const ObjectivePlugin& plugin,
                                              const PluginInstance& instance,
                                              std::string_view place = {});

}  // namespace nestim
