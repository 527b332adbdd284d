#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/sections.hpp>

namespace nestim {
namespace {

std::vector<PluginPlan> read_chain(const std::optional<Field>& chain) {
  std::vector<PluginPlan> links;
  if (!chain) return links;
  for (const Field& link : chain->items(plan_limits::chain)) links.push_back(read_plugin(link));
  if (links.empty()) chain->fail("is empty", "Name a minimizer, or a list of them.");
  return links;
}

// Of a strategy or a level.
void read_minimizers(const Field& table, auto& plan) {
  plan.then = read_chain(table.find("minimizer"));
  plan.fallback = read_chain(table.find("fallback"));
  if (plan.then.empty()) return;
  plan.minimizer = plan.then.front();
  plan.then.erase(plan.then.begin());
}

std::vector<LevelPlan> read_levels(const Field& levels) {
  constexpr std::string_view example = R"({ parameters = ["shift"], minimizer = "brent" })";
  std::vector<LevelPlan> plans;
  std::set<std::string> placed;
  for (const Field& level : levels.items(plan_limits::levels)) {
    level.expect(PlanSection::level, example);
    const Field parameters = level.require("parameters", fmt::format("For example, {}", example));
    plans.push_back({parameters.names(), read_plugin(level.find("estimator"))});
    read_minimizers(level, plans.back());
    if (plans.back().parameters.empty())
      parameters.fail("is empty", "A level searches at least one parameter.");
    for (const std::string& name : plans.back().parameters)
      if (!placed.insert(name).second)
        parameters.fail(fmt::format("has '{}', which is already in an outer level", name),
                        "Each free parameter belongs to exactly one level.");
  }
  return plans;
}

// What tells an unnamed strategy from the others.
std::string name_from_settings(const StrategyPlan& plan) {
  std::string name = plan.levels.empty() ? "" : "nested";
  for (const std::string& part : {plan.estimator.name, plan.minimizer.name})
    if (!part.empty()) name += (name.empty() ? "" : "+") + part;
  for (const PluginPlan& link : plan.then) name += "+" + link.name;
  if (plan.nodes > 0) name += fmt::format("{}nodes={}", name.empty() ? "" : "+", plan.nodes);
  return name.empty() ? plan.name : name;
}

}  // namespace

PluginPlan read_plugin(const std::optional<Field>& plugin) {
  if (!plugin) return {};
  if (plugin->node().kind != Node::Kind::table) return {plugin->text()};
  PluginPlan plan{plugin->require("name", "Options belong to the plugin that it names.").text()};
  for (const Field& option : plugin->entries({}))
    if (option.key() != "name") plan.options.emplace_back(option.key(), option.number_or_label());
  return plan;
}

std::vector<StrategyPlan> read_strategies(const Field& strategies) {
  const std::vector<Field> items = strategies.items(plan_limits::strategies);
  std::vector<StrategyPlan> plans;
  for (const Field& strategy : items) {
    strategy.expect(PlanSection::strategy, R"([[strategy]], and under it minimizer = "newton")");
    StrategyPlan plan{.estimator = read_plugin(strategy.find("estimator"))};
    read_minimizers(strategy, plan);
    if (const auto starts = strategy.find("starts"))
      plan.starts = starts->count(1, plan_limits::starts);
    if (const auto nodes = strategy.find("nodes")) plan.nodes = nodes->count(1, plan_limits::nodes);
    if (const auto raw = strategy.find("raw")) plan.raw = raw->boolean();
    if (const auto levels = strategy.find("levels")) plan.levels = read_levels(*levels);
    const auto name = strategy.find("name");
    if (name)
      plan.name = name->text();
    else if (items.size() > 1)
      plan.name = name_from_settings(plan);
    if (std::ranges::count(plans, plan.name, &StrategyPlan::name) > 0)
      name.value_or(strategy).fail(fmt::format("repeats the name '{}'", plan.name),
                                   "Give each strategy a name of its own.");
    plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace nestim
