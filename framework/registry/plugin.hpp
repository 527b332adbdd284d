// Loaded plugins, as the rest of the framework holds them.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <nestim/abi/nestim.h>
#include <nestim/registry/cpu_level.hpp>

namespace nestim {

// "distribution" for NESTIM_KIND_DISTRIBUTION, and so on: how a plugin's file name starts.
std::string_view kind_name(std::uint32_t kind);

struct Library {
  const nestim_plugin* entry;  // a copy, with its tables, in the sizes that this program knows
  std::filesystem::path path;  // empty for a plugin in memory
  CpuLevel level;
  // Of a callable, for which the C interface has no context. They stand for `create` and `method`.
  std::function<void*()> make_instance{};
  const nestim_method* only_method = nullptr;

  std::span<const nestim_option> options() const { return {entry->options, entry->option_count}; }

  // Passes a status on, but throws an Error with the plugin's own words if it has failed.
  nestim_status checked(nestim_status status) const {
    if (status == NESTIM_FAILED) throw_failure();
    return status;
  }
  // The same for a call that must succeed.
  void require(nestim_status status) const {
    if (status != NESTIM_OK) throw_failure();
  }
  [[noreturn]] void throw_failure() const;
  // What the plugin says of this thread's last failure.
  std::string_view last_error() const;
};

using PluginInstance = std::unique_ptr<void, void (*)(void*)>;

template <class Functions>
struct Plugin {
  std::string name;  // as a plan spells it: "shifted-weibull", "nlopt:LN_BOBYQA"
  const Library* library = nullptr;
  const Functions* functions = nullptr;

  const Functions* operator->() const { return functions; }
};

using CurvePlugin = Plugin<nestim_curve>;
using ObjectivePlugin = Plugin<nestim_function>;
using EstimatorPlugin = Plugin<nestim_estimator>;

struct MinimizerPlugin : Plugin<nestim_minimizer> {
  std::uint32_t method_index = 0;
  const nestim_method* method = nullptr;
};

}  // namespace nestim
