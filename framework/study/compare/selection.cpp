#include <algorithm>

#include <fmt/core.h>
#include <fnmatch.h>

#include <nestim/study/compare/compare.hpp>
#include <nestim/study/compare/selection.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr std::string_view minimizers_place = "--minimizers";

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

std::vector<std::string> matching(const std::string& pattern, const Registry& registry,
                                  std::vector<std::string>& notes) {
  const auto matches = [&](const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  for (const std::string& plugin : registry.installed(NESTIM_KIND_MINIMIZER)) {
    try {
      if (matches(plugin)) registry.library(NESTIM_KIND_MINIMIZER, plugin);
    } catch (const Error& error) {
      add_once(notes, fmt::format("{} is left out: {}", plugin, error.what()));
    }
  }
  std::vector<std::string> names = registry.names(NESTIM_KIND_MINIMIZER);
  std::erase_if(names, std::not_fn(matches));
  if (names.empty())
    throw Error(minimizers_place, fmt::format("no minimizer matches '{}'", pattern),
                "'nestim plugin list' shows their names.");
  return names;
}

void for_each_minimizer(StrategyPlan& strategy, const auto& change) {
  change(strategy.minimizer);
  for (LevelPlan& level : strategy.levels) change(level.minimizer);
}

}  // namespace

std::vector<std::string> select_minimizers(const std::vector<std::string>& wanted,
                                           const Registry& registry,
                                           std::vector<std::string>& notes) {
  std::vector<std::string> selected;
  for (const std::string& word : wanted) {
    const std::string pattern = equal_ignoring_case(word, "all") ? "*" : word;
    if (equal_ignoring_case(word, default_search)) {
      add_once(selected, std::string(default_search));
    } else if (pattern.find_first_of("*?[") == std::string::npos) {
      add_once(selected, registry.minimizer(word, minimizers_place).name);
    } else {
      for (const std::string& name : matching(pattern, registry, notes)) add_once(selected, name);
    }
  }
  return selected;
}

StrategyPlan with_minimizer(StrategyPlan strategy, std::string_view minimizer) {
  PluginPlan& outermost =
      strategy.levels.empty() ? strategy.minimizer : strategy.levels.front().minimizer;
  if (minimizer == default_search) {
    for_each_minimizer(strategy, [](PluginPlan& named) { named = {}; });
  } else if (!equal_ignoring_case(outermost.name, minimizer)) {
    outermost = {std::string(minimizer)};
  }
  return strategy;
}

StrategyPlan with_budget(StrategyPlan strategy, std::uint64_t budget) {
  constexpr auto option = "max_evaluations";
  const auto most = static_cast<double>(budget);
  for_each_minimizer(strategy, [&](PluginPlan& named) {
    const auto* own = std::get_if<double>(find_entry(named.options, option));
    // Of two entries, the later counts.
    if (!named.name.empty() && !(own && *own < most)) named.options.emplace_back(option, most);
  });
  return strategy;
}

std::string minimizers_of(const StrategyPlan& strategy, const Registry& registry) {
  const auto spelling = [&](const PluginPlan& own) {
    const std::string& name = own.name.empty() ? strategy.minimizer.name : own.name;
    return name.empty() ? std::string(default_search) : registry.minimizer(name).name;
  };
  if (strategy.levels.empty()) return spelling({});
  std::string names;
  for (const LevelPlan& level : strategy.levels)
    names += (names.empty() ? "" : " > ") + spelling(level.minimizer);
  return names;
}

}  // namespace nestim
