#include <algorithm>

#include <nestim/cli/check/check.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/isolated.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using Folders = std::vector<std::filesystem::path>;

constexpr double seconds_for_a_plugin = 120;

struct Candidate {
  std::uint32_t kind;
  std::string name;
  Folders folders;
};

// The first file of each name on the search path, without the framework's own parts.
std::vector<Candidate> candidates_in(const Folders& folders) {
  const Registry registry({.directories = folders});
  std::vector<Candidate> found;
  for (const std::uint32_t kind : named_kinds)
    for (const std::string& name : registry.installed(kind))
      if (kind != NESTIM_KIND_CURVE || name != evaluator_name)
        found.push_back({kind, name, folders});
  return found;
}

Candidate candidate_at(const std::filesystem::path& path, Folders folders) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  folders.insert(folders.begin(), absolute.parent_path());
  for (const PluginFile& file : find_plugin_files(folders, chosen_cpu_level()))
    if (file.path == absolute && file.kind != NESTIM_KIND_KERNELS)
      return {file.kind, file.name, folders};
  throw Error(path.string(), "this is not a plugin file that this CPU runs",
              "Name a file KIND-NAME.so, or give its folder as --plugin-dir.");
}

std::vector<Candidate> candidates_for(const std::string& word, const Folders& folders) {
  if (word.find('/') != std::string::npos || word.ends_with(".so"))
    return {candidate_at(word, folders)};
  std::vector<Candidate> found;
  std::vector<std::string> names;
  for (const Candidate& candidate : candidates_in(folders)) {
    names.push_back(candidate.name);
    if (equal_ignoring_case(word.substr(0, word.find(':')), candidate.name) ||
        equal_ignoring_case(word, std::string(shift_prefix) + candidate.name))
      found.push_back(candidate);
  }
  if (found.empty())
    throw Error("", fmt::format("no plugin on the search path is named '{}'", word),
                suggestion(word, names) + " --plugin-dir DIR adds a folder.");
  return found;
}

// A lower tier may find another plugin of the name, further along the path: that is left out.
std::vector<Registry> registry_per_tier(const Candidate& plugin) {
  const auto folder_in = [&](const Registry& registry) {
    return registry.library(plugin.kind, plugin.name).path.parent_path();
  };
  const Registry as_in_fits({.directories = plugin.folders});
  const auto home = folder_in(as_in_fits);
  std::vector<Registry> tiers;
  for (const CpuLevel tier : cpu_levels) {
    if (tier > chosen_cpu_level()) break;
    const auto is_built = [&](const PluginFile& file) {
      return file.kind == plugin.kind && file.name == plugin.name && file.tier == tier &&
             std::filesystem::path(file.path).parent_path() == home;
    };
    if (std::ranges::any_of(find_plugin_files(plugin.folders, tier), is_built))
      tiers.emplace_back(RegistrySettings{plugin.folders, tier});
  }
  tiers.back() = as_in_fits;
  return tiers;
}

void run_checks(const Candidate& plugin, check::Checklist& list) {
  const std::vector<Registry> tiers = registry_per_tier(plugin);
  const Registry& best = tiers.back();
  if (plugin.kind == NESTIM_KIND_DISTRIBUTION) {
    check::check_distribution(plugin.name, tiers, list);
  } else if (plugin.kind == NESTIM_KIND_CURVE) {
    check::check_curve(plugin.name, tiers, list);
  } else if (plugin.kind == NESTIM_KIND_OBJECTIVE) {
    check::check_objective(plugin.name, best, list);
  } else if (plugin.kind == NESTIM_KIND_ESTIMATOR) {
    check::check_estimator(plugin.name, best, list);
  } else {
    for (const std::string& name : best.names(plugin.kind))
      if (name.substr(0, name.find(':')) == plugin.name)
        check::check_minimizer(best.minimizer(name), list);
  }
}

// Starts with "passed" only if the plugin did.
std::string findings_of(const Candidate& plugin) {
  check::Checklist list;
  list.turn_to(plugin.name);
  list.run("it loads and can be evaluated", [&] { run_checks(plugin, list); });
  std::string text = list.failures().empty()
                         ? fmt::format("passed {}", count_of(list.passed(), "check"))
                         : fmt::format("FAILED {}", count_of(list.failures().size(), "check"));
  for (const std::string& failure : list.failures()) text += fmt::format("\n  failed: {}", failure);
  for (const std::string& advice : list.advice()) text += fmt::format("\n  advice: {}", advice);
  for (const std::string& skip : list.skips()) text += fmt::format("\n  skipped: {}", skip);
  return text;
}

}  // namespace

std::vector<CheckResult> check_plugins(std::span<const std::string> names_or_files,
                                       const Folders& directories) {
  std::vector<Candidate> plugins;
  if (names_or_files.empty()) plugins = candidates_in(directories);
  for (const std::string& word : names_or_files)
    std::ranges::move(candidates_for(word, directories), std::back_inserter(plugins));

  std::vector<CheckResult> results(plugins.size());
  const auto take = [&](std::size_t index, std::string_view findings) {
    results[index] = {fmt::format("{} {}", kind_name(plugins[index].kind), plugins[index].name),
                      findings.starts_with("passed"), std::string(findings)};
  };
  run_isolated(
      {.count = plugins.size(),
       .work = [&](std::size_t index, Pulse&) { return findings_of(plugins[index]); },
       .patience = [](std::size_t) { return seconds_for_a_plugin; },
       .take = take,
       .lose = [&](std::size_t index,
                   std::string_view fate) { take(index, fmt::format("FAILED: it {}", fate)); }},
      0);
  return results;
}

}  // namespace nestim
