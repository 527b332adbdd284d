#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/registry/family_table.hpp>
#include <nestim/registry/instance.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Everything that an instance's functions may reach.
struct Instance {
  explicit Instance(std::vector<Distribution> given) : parts(std::move(given)) {
    for (const Distribution& part : parts) {
      nestim_plugin& entry = entries.emplace_back(*part.library().entry);
      entry.size = sizeof(entry);
      entry.name = part.name.c_str();
      entry.functions = &part.table();
    }
    for (const nestim_plugin& entry : entries) pointers.push_back(&entry);
  }
  ~Instance() {
    if (made.destroy != nullptr) made.destroy(made.context);
  }

  std::vector<Distribution> parts;
  std::vector<nestim_plugin> entries;
  std::vector<const nestim_plugin*> pointers;
  nestim_distribution made{};
  FamilyTable family;
};

// Options at their defaults are left out, so that equal instances have equal names.
std::string spelling_of(const Plugin<nestim_distribution>& plugin, const Recipe& recipe) {
  std::vector<std::string> items;
  items.reserve(recipe.parts.size());
  for (const Distribution& part : recipe.parts) items.push_back(part.name);
  const std::span declared = plugin.library->options();
  for (std::size_t k = 0; k < std::min(declared.size(), recipe.options.size()); ++k) {
    const double value = recipe.options[k];
    if (value == declared[k].fallback || std::isnan(value)) continue;
    std::string shown = fmt::format("{}", value);
    if (declared[k].choices != nullptr)
      if (const auto choices = split(declared[k].choices, '|');
          value >= 0 && value < static_cast<double>(choices.size()))
        shown = choices[static_cast<std::size_t>(value)];
    items.push_back(fmt::format("{} = {}", declared[k].name, shown));
  }
  return items.empty() ? plugin.name : fmt::format("{}({})", plugin.name, fmt::join(items, ", "));
}

Defect recipe_defect(const Recipe& recipe, const Library& library) {
  if (!recipe.options.empty() && recipe.options.size() != library.options().size())
    return fmt::format("options: {} are given, and it has {}", recipe.options.size(),
                       library.options().size());
  const nestim_program* program = recipe.program;
  const std::size_t leaves = program ? program->parameter_count + program->predictor_count : 0;
  if (recipe.names.size() != leaves)
    return fmt::format("its formula needs {} names, not {}", leaves, recipe.names.size());
  return {};
}

Defect create(const Plugin<nestim_distribution>& plugin, const Recipe& recipe, Instance& instance) {
  if (auto defect = recipe_defect(recipe, *plugin.library)) return defect;
  std::vector<double> options = recipe.options;
  if (options.empty())
    for (const nestim_option& option : plugin.library->options())
      options.push_back(option.fallback);
  std::vector<const char*> names;
  names.reserve(recipe.names.size());
  for (const std::string& name : recipe.names) names.push_back(name.c_str());

  const nestim_recipe given{.size = sizeof(nestim_recipe),
                            .part_count = static_cast<std::uint32_t>(instance.pointers.size()),
                            .parts = instance.pointers.data(),
                            .options = options.data(),
                            .program = recipe.program,
                            .names = names.data()};
  const nestim_distribution* made = nullptr;
  if (plugin.library->checked(plugin->create(&given, &made)) != NESTIM_OK)
    return std::string(plugin.library->last_error());
  if (made == nullptr) return "it gave no instance";
  instance.made = completed(*made);
  if (instance.made.create != nullptr) return "its instance has 'create'";
  return instance.family.read(*made);
}

}  // namespace

Distribution instance_of(const Plugin<nestim_distribution>& plugin, const Recipe& recipe,
                         std::string_view place) {
  const std::string name = spelling_of(plugin, recipe);
  const auto refuse = [&](const std::string& cause, std::string_view remedy) {
    throw Error(place, fmt::format("cannot make the distribution '{}': {}", name, cause), remedy);
  };
  if (plugin->create == nullptr) {
    if (!recipe.parts.empty() || !recipe.options.empty() || recipe.program != nullptr)
      refuse(plugin.name + " takes no parts, options or formula", {});
    return {name, *plugin.library, *plugin.functions};
  }
  const auto instance = std::make_shared<Instance>(recipe.parts);
  if (const Defect defect = create(plugin, recipe, *instance)) refuse(*defect, {});
  if (const Defect feature = instance->family.unserved()) refuse(*feature, unserved_remedy);
  return {name, *plugin.library, instance->family.table(), instance};
}

bool needs_parts(const Plugin<nestim_distribution>& plugin) {
  Instance instance({});
  return plugin->create != nullptr && create(plugin, {}, instance) && instance.made.size == 0;
}

}  // namespace nestim
