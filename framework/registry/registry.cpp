#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include <nestim/registry/loader.hpp>
#include <nestim/registry/name_tree.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

template <class Functions>
Plugin<Functions> load_as(const PluginFile& file, std::string_view place) {
  const Library& library = load_plugin(file, place);
  return {file.name, &library, static_cast<const Functions*>(library.entry->functions)};
}

Distribution load_distribution(const PluginFile& file, const Recipe& recipe,
                               std::string_view place) {
  return instance_of(load_as<nestim_distribution>(file, place), recipe, place);
}

std::vector<PluginFile> plugins_for(const RegistrySettings& settings) {
  std::vector<PluginFile> files;
  for (const nestim_plugin* entry : settings.entries) {
    PluginFile file{.tier = CpuLevel::baseline, .entry = entry};
    const Library& library = load_plugin(file, {});
    file.kind = library.entry->kind;
    file.name = library.entry->name;
    files.push_back(std::move(file));
  }
  std::ranges::move(find_plugin_files(settings.directories, chosen_cpu_level(settings.level)),
                    std::back_inserter(files));
  return files;
}

std::vector<MinimizerPlugin> methods_of(const Plugin<nestim_minimizer>& plugin) {
  if (plugin.library->only_method) return {{plugin, 0, plugin.library->only_method}};
  std::vector<MinimizerPlugin> methods;
  for (std::uint32_t index = 0; const nestim_method* method = plugin->method(index); ++index) {
    methods.push_back({plugin, index, method});
    if (*method->name != '\0') methods.back().name += fmt::format(":{}", method->name);
  }
  return methods;
}

std::vector<std::string> names_in(const PluginFile& file) {
  std::vector<std::string> names;
  if (file.kind == NESTIM_KIND_MINIMIZER) {
    for (const MinimizerPlugin& method : methods_of(load_as<nestim_minimizer>(file, {})))
      names.push_back(method.name);
    return names;
  }
  load_plugin(file, {});
  names.push_back(file.name);
  if (file.kind == NESTIM_KIND_DISTRIBUTION) {
    if (const auto shifted = load_distribution(file, {}, {}).shifted())
      names.push_back(shifted->name);
  }
  return names;
}

// What is left of a name without its plugin, case and punctuation: "x:L-BFGS" is "lbfgs".
std::string bare(std::string_view name) {
  std::string letters = lower_case(name.substr(name.find(':') + 1));
  std::erase_if(letters, [](char c) { return !ascii::is_alphanumeric(c); });
  return letters;
}

// Failing a near miss, offers the names that contain what was typed.
std::string remedy_for(std::string_view typed, std::span<const std::string> valid) {
  const std::string part = bare(typed);
  std::vector<std::string> containing;
  for (const std::string& name : valid)
    if (part.size() >= 3 && bare(name).find(part) != std::string::npos)
      containing.push_back(fmt::format("'{}'", name));
  if (containing.empty() || nearest_name(typed, valid)) return suggestion(typed, valid);
  return fmt::format("Did you mean {}?", list_in_words(containing, "or"));
}

// The plugins whose summary gives it as their other name, in brackets.
std::vector<std::string> also_known_as(const Registry& registry, std::uint32_t kind,
                                       std::string_view typed, std::span<const std::string> valid) {
  std::vector<std::string> names;
  for (const std::string& name : registry.installed(kind)) {
    if (std::ranges::count(valid, name) == 0) continue;
    const char* const written = registry.library(kind, name).entry->summary;
    const std::string_view summary = written ? written : "";
    const std::size_t open = summary.find('(');
    if (open < summary.find(':') && !bare(typed).empty() &&
        bare(summary.substr(open, summary.find(')') - open)) == bare(typed))
      names.push_back(name);
  }
  return names;
}

std::string remedy_for_plugin(const Registry& registry, std::uint32_t kind, std::string_view name) {
  for (const std::uint32_t other : named_kinds)
    if (other != kind && std::ranges::count(registry.installed(other), name) > 0)
      return fmt::format("It is one of the {0}s: name it with --{0}, or as `{0}` in a plan.",
                         kind_name(other));
  std::vector<std::string> valid = registry.names(kind);
  if (const auto meant = also_known_as(registry, kind, name, valid); !meant.empty())
    return fmt::format("Did you mean '{}'?", meant.front());
  if (kind == NESTIM_KIND_DISTRIBUTION)
    std::ranges::copy(registry.combinators(), std::back_inserter(valid));
  return valid.empty()
             ? "None is installed: name its folder with --plugin-dir or NESTIM_PLUGIN_PATH."
             : remedy_for(name, valid);
}

[[noreturn]] void throw_unknown(const Registry& registry, std::uint32_t kind, std::string_view name,
                                std::string_view place) {
  throw Error(place, fmt::format("unknown {} '{}'", kind_name(kind), name),
              remedy_for_plugin(registry, kind, name));
}

}  // namespace

struct Registry::State {
  std::vector<PluginFile> files;

  const PluginFile* find(std::uint32_t kind, std::string_view name) const {
    const auto found = std::ranges::find_if(files, [&](const PluginFile& file) {
      return file.kind == kind && equal_ignoring_case(file.name, name);
    });
    return found == files.end() ? nullptr : &*found;
  }

  // The plugin of NAME, or failing that of shifted-NAME.
  const PluginFile* family(std::string_view name) const {
    constexpr auto kind = NESTIM_KIND_DISTRIBUTION;
    if (const PluginFile* file = find(kind, name)) return file;
    const bool has_prefix = equal_ignoring_case(name.substr(0, shift_prefix.size()), shift_prefix);
    return has_prefix ? find(kind, name.substr(shift_prefix.size())) : nullptr;
  }

  // A part of the framework itself, which no plan names.
  const PluginFile& own(std::uint32_t kind, std::string_view name) const {
    if (const PluginFile* file = find(kind, name)) return *file;
    throw Error("", fmt::format("the plugin {}-{}.so is missing", kind_name(kind), name),
                "Install nestim again, or name its plugin directory in NESTIM_PLUGIN_PATH.");
  }
};

Registry::Registry(const RegistrySettings& settings) {
  const auto list = [&] { return std::make_shared<State>(State{plugins_for(settings)}); };
  const char* const more = std::getenv(plugin_path_variable);
  if (!settings.directories.empty() || !settings.entries.empty() || (more && *more != '\0')) {
    state_ = list();
    return;
  }
  // Listing a directory takes longer than a small fit.
  static std::array<std::once_flag, cpu_levels.size()> is_listed;
  static std::array<std::shared_ptr<State>, cpu_levels.size()> bundled;
  const auto tier = static_cast<std::size_t>(chosen_cpu_level(settings.level));
  std::call_once(is_listed[tier], [&] { bundled[tier] = list(); });
  state_ = bundled[tier];
}

Registry Registry::with(std::shared_ptr<const Library> callable) const {
  Registry wider = *this;
  wider.state_ = std::make_shared<State>();
  std::vector<PluginFile>& files = wider.state_->files;
  const auto& entry = *callable->entry;
  files.push_back({.kind = entry.kind,
                   .name = entry.name,
                   .tier = CpuLevel::baseline,
                   .callable = std::move(callable)});
  files.insert(files.end(), state_->files.begin(), state_->files.end());
  return wider;
}

Distribution Registry::distribution(std::string_view name, std::string_view place) const {
  if (name.empty() || state_->family(name) != nullptr) return make_distribution(name, {}, place);
  return as_spelled(parse_name(name, place), place);
}

Distribution Registry::as_spelled(const NameTree& tree, std::string_view place) const {
  const PluginFile* file = state_->family(tree.name);
  if (file == nullptr) throw_unknown(*this, NESTIM_KIND_DISTRIBUTION, tree.name, place);
  Recipe recipe;
  for (const NameTree& part : tree.parts) recipe.parts.push_back(as_spelled(part, place));
  if (!tree.options.empty())
    recipe.options =
        option_values(file->name, tree.options, load_plugin(*file, place).options(), place);
  return make_distribution(tree.name, recipe, place);
}

Distribution Registry::make_distribution(std::string_view name, const Recipe& recipe,
                                         std::string_view place) const {
  const PluginFile* file = state_->family(name);
  if (file == nullptr) throw_unknown(*this, NESTIM_KIND_DISTRIBUTION, name, place);
  Distribution base = load_distribution(*file, recipe, place);
  if (equal_ignoring_case(file->name, name)) return base;
  if (auto shifted = base.shifted()) return std::move(*shifted);
  throw Error(
      place,
      fmt::format("there is no '{}{}': {} has no shifted form", shift_prefix, base.name, base.name),
      fmt::format("Use '{}', or shift a distribution of positive values.", base.name));
}

CurvePlugin Registry::curve(std::string_view name, std::string_view place) const {
  const PluginFile* file = state_->find(NESTIM_KIND_CURVE, name);
  if (file == nullptr || file->name == evaluator_name)
    throw_unknown(*this, NESTIM_KIND_CURVE, name, place);
  return load_as<nestim_curve>(*file, place);
}

ObjectivePlugin Registry::objective(std::string_view name, std::string_view place) const {
  const PluginFile* file = state_->find(NESTIM_KIND_OBJECTIVE, name);
  if (file == nullptr) throw_unknown(*this, NESTIM_KIND_OBJECTIVE, name, place);
  return load_as<nestim_function>(*file, place);
}

EstimatorPlugin Registry::estimator(std::string_view name, std::string_view place) const {
  const PluginFile* file = state_->find(NESTIM_KIND_ESTIMATOR, name);
  if (file == nullptr) throw_unknown(*this, NESTIM_KIND_ESTIMATOR, name, place);
  return load_as<nestim_estimator>(*file, place);
}

MinimizerPlugin Registry::minimizer(std::string_view name, std::string_view place) const {
  const PluginFile* file = state_->find(NESTIM_KIND_MINIMIZER, name);
  if (file == nullptr) file = state_->find(NESTIM_KIND_MINIMIZER, name.substr(0, name.find(':')));
  if (file == nullptr) throw_unknown(*this, NESTIM_KIND_MINIMIZER, name, place);
  for (const MinimizerPlugin& method : methods_of(load_as<nestim_minimizer>(*file, place)))
    if (equal_ignoring_case(method.name, name)) return method;
  throw Error(place, fmt::format("unknown minimizer '{}'", name),
              remedy_for(name, names_in(*file)));
}

bool Registry::has_callables() const {
  return !state_->files.empty() && state_->files.front().callable;
}

CurvePlugin Registry::formula_evaluator() const {
  return load_as<nestim_curve>(state_->own(NESTIM_KIND_CURVE, evaluator_name), {});
}

const Library& Registry::kernels(std::string_view name) const {
  return load_plugin(state_->own(NESTIM_KIND_KERNELS, name), {});
}

const Library& Registry::library(std::uint32_t kind, std::string_view name,
                                 std::string_view place) const {
  const PluginFile* file = state_->find(kind, name);
  if (file == nullptr) throw_unknown(*this, kind, name, place);
  return load_plugin(*file, place);
}

std::vector<std::string> Registry::installed(std::uint32_t kind) const {
  std::set<std::string> names;
  for (const PluginFile& file : state_->files)
    if (file.kind == kind) names.insert(state_->find(kind, file.name)->name);
  return {names.begin(), names.end()};
}

std::vector<std::string> Registry::combinators() const {
  std::vector<std::string> names = installed(NESTIM_KIND_DISTRIBUTION);
  std::erase_if(names, [&](const std::string& name) {
    try {
      return !needs_parts(load_as<nestim_distribution>(*state_->family(name), {}));
    } catch (const Error&) {
      return true;
    }
  });
  return names;
}

std::vector<std::string> Registry::names(std::uint32_t kind) const {
  std::vector<std::string> names;
  for (const std::string& name : installed(kind)) {
    if (kind == NESTIM_KIND_CURVE && name == evaluator_name) continue;
    try {
      const std::vector<std::string> offered = names_in(*state_->find(kind, name));
      names.insert(names.end(), offered.begin(), offered.end());
    } catch (const Error&) {
      continue;  // a broken plugin is reported to whoever names it
    }
  }
  return names;
}

}  // namespace nestim
