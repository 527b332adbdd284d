#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fnmatch.h>

#include <nestim/solve/options.hpp>
#include <nestim/study/compare/selection.hpp>
#include <nestim/study/compare/sweep.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr std::string_view minimizers_place = "--minimizers";
constexpr std::size_t most_minimizers = 1000;

std::vector<std::string> matching(const std::string& pattern, const Registry& registry,
                                  std::vector<std::string>& notes) {
  const auto matches = [&](const std::string& name) {
    return fnmatch(lower_case(pattern).c_str(), lower_case(name).c_str(), 0) == 0;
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

std::vector<std::string> names_for(const std::string& word, const Registry& registry,
                                   std::vector<std::string>& notes) {
  if (equal_ignoring_case(word, default_search)) return {std::string(default_search)};
  if (equal_ignoring_case(word, "all")) return matching("*", registry, notes);
  if (word.find_first_of("*?[") != std::string::npos) return matching(word, registry, notes);
  return {registry.minimizer(word, minimizers_place).name};
}

// A strategy and each of its levels have a `minimizer`, a `then` and a `fallback`.
void for_each_chain(StrategyPlan& strategy, const auto& change) {
  change(strategy);
  for (LevelPlan& level : strategy.levels) change(level);
}

void for_each_minimizer(StrategyPlan& strategy, const auto& change) {
  for_each_chain(strategy, [&](auto& chain) {
    change(chain.minimizer);
    for (PluginPlan& link : chain.then) change(link);
    for (PluginPlan& link : chain.fallback) change(link);
  });
}

// Of two entries the later counts, but only the first is found.
void set_option(PluginPlan& minimizer, const std::string& name,
                const std::variant<double, std::string>& value) {
  std::erase_if(minimizer.options, [&](const auto& entry) { return entry.first == name; });
  minimizer.options.emplace_back(name, value);
}

bool is_default(const PluginPlan& link) {
  return link.name.empty() || equal_ignoring_case(link.name, default_search);
}

}  // namespace

std::vector<PluginPlan> select_minimizers(const std::vector<std::string>& wanted,
                                          const Registry& registry,
                                          std::vector<std::string>& notes) {
  std::vector<PluginPlan> selected;
  std::vector<std::string> spellings;
  const auto add = [&](const PluginPlan& minimizer) {
    if (!minimizer.options.empty() && is_default(minimizer))
      throw Error(minimizers_place, "the default search has no options", "Name a minimizer.");
    if (!minimizer.options.empty()) choose_minimizer(minimizer, registry, minimizers_place);
    add_once(spellings, spelling_of(minimizer));
    if (spellings.size() > selected.size()) selected.push_back(minimizer);
    if (selected.size() > most_minimizers)
      throw Error(minimizers_place,
                  fmt::format("there are more than the limit of {} minimizers", most_minimizers),
                  "Each combination of options is one. Try fewer.");
  };
  for (const std::string& word : wanted) {
    const std::vector<PluginPlan> sweep = read_sweep(word, most_minimizers, minimizers_place);
    for (const std::string& name : names_for(sweep.front().name, registry, notes))
      for (const PluginPlan& combination : sweep) add({name, combination.options});
  }
  return selected;
}

StrategyPlan with_minimizer(StrategyPlan strategy, const PluginPlan& minimizer) {
  const auto replace = [&](auto& chain) {
    chain.then.clear();
    chain.fallback.clear();
    if (is_default(minimizer)) {
      chain.minimizer = {};
      return;
    }
    // One that the plan names too keeps the plan's other options.
    if (!equal_ignoring_case(chain.minimizer.name, minimizer.name))
      chain.minimizer = {minimizer.name};
    for (const auto& [name, value] : minimizer.options) set_option(chain.minimizer, name, value);
  };
  if (is_default(minimizer)) {
    for_each_chain(strategy, replace);
    strategy.raw = false;
  } else if (strategy.levels.empty()) {
    replace(strategy);
  } else {
    replace(strategy.levels.front());
  }
  return strategy;
}

bool names_a_minimizer(StrategyPlan strategy) {
  bool names_one = false;
  for_each_minimizer(strategy, [&](const PluginPlan& link) { names_one |= !is_default(link); });
  return names_one;
}

StrategyPlan with_budget(StrategyPlan strategy, std::uint64_t budget) {
  constexpr auto option = "max_evaluations";
  const auto most = static_cast<double>(budget);
  for_each_minimizer(strategy, [&](PluginPlan& named) {
    const auto* own = std::get_if<double>(find_entry(named.options, option));
    if (!named.name.empty() && !(own && *own < most)) set_option(named, option, most);
  });
  return strategy;
}

std::string minimizers_of(const StrategyPlan& strategy, const Registry& registry) {
  const auto name_of_link = [&](const PluginPlan& link) {
    return is_default(link) ? std::string(default_search) : registry.minimizer(link.name).name;
  };
  const auto spelling = [&](const LevelPlan& level) {
    const bool inherits = level.minimizer.name.empty();
    std::string text = name_of_link(inherits ? strategy.minimizer : level.minimizer);
    for (const PluginPlan& link : inherits ? strategy.then : level.then)
      text += " then " + name_of_link(link);
    const char* word = " else ";
    for (const PluginPlan& link :
         inherits&& level.fallback.empty() ? strategy.fallback : level.fallback)
      text += std::exchange(word, " then ") + name_of_link(link);
    return text;
  };
  if (strategy.levels.empty()) return spelling({});
  std::string names;
  for (const LevelPlan& level : strategy.levels)
    names += (names.empty() ? "" : " > ") + spelling(level);
  return names;
}

}  // namespace nestim
