#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/registry/defect.hpp>
#include <nestim/registry/variables.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

Defect defect_of_variables(std::span<const nestim_variable> variables) {
  if (variables.empty()) return "it has no variables";
  std::set<std::string_view> names;
  for (const auto& [name, start, lower, upper] : variables) {
    if (name == nullptr || *name == '\0')
      return fmt::format("its variable number {} has no name", names.size() + 1);
    if (!names.insert(name).second) return fmt::format("it has two variables named '{}'", name);
    if (!(lower <= upper) || (lower == upper && std::isinf(lower)))
      return fmt::format("its bounds leave '{}' no value: {} to {}", name, lower, upper);
    if (std::isinf(start)) return fmt::format("its start for '{}' is infinite", name);
  }
  return {};
}

}  // namespace

PluginInstance make_objective(const ObjectivePlugin& plugin, std::span<const double> options,
                              std::string_view place) {
  if (plugin.library->make_instance) return {plugin.library->make_instance(), plugin->destroy};
  void* instance = nullptr;
  if (plugin->create(options.data(), &instance) != NESTIM_OK)
    throw Error(place, fmt::format("cannot make the objective '{}': {}", plugin.name,
                                   plugin.library->last_error()));
  return {instance, plugin->destroy};
}

std::span<const nestim_variable> variables_of(const ObjectivePlugin& plugin,
                                              const PluginInstance& instance,
                                              std::string_view place) {
  std::uint32_t count = 0;
  const nestim_variable* const first = plugin->variables(instance.get(), &count);
  const std::span variables(first, first == nullptr ? 0 : count);
  if (const Defect defect = defect_of_variables(variables))
    throw Error(place, fmt::format("cannot use the objective '{}': {}", plugin.name, *defect),
                "Correct `variables` in the plugin, and build it again.");
  return variables;
}

}  // namespace nestim
