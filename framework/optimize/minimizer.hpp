#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <nestim/registry/plugin.hpp>

namespace nestim {

// A minimizer plugin with its options checked.
struct Minimizer {
  MinimizerPlugin plugin;
  std::vector<double> options;
  // Options of every minimizer, which the framework enforces or passes on.
  std::uint64_t max_evaluations = 100'000;
  std::optional<double> tolerance;
  // In a chain, the one that starts where this ends. The first also has the chain that takes over
  // if the last claims no success.
  std::shared_ptr<const Minimizer> next, fallback;

  bool needs(std::uint32_t flag) const { return (plugin.method->needs & flag) != 0; }
  bool takes(std::uint32_t flag) const { return (plugin.method->takes & flag) != 0; }

  PluginInstance instantiate(std::size_t dimension) const {
    if (plugin.library->make_instance) return {plugin.library->make_instance(), plugin->destroy};
    void* instance = nullptr;
    plugin.library->require(plugin->create(
        plugin.method_index, static_cast<std::uint32_t>(dimension), options.data(), &instance));
    return {instance, plugin->destroy};
  }
};

// The minimizers of the framework's own searches. Only least squares needs the second and third,
// and only constraints the last.
struct Toolkit {
  Minimizer newton, levenberg_marquardt, closed_form, sqp;
};

}  // namespace nestim
