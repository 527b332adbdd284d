// From the minimizers that a comparison is asked for to the strategies that it runs.
#pragma once

#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// Each once, in the order asked for and in the registry's spelling. Throws an Error for a name or
// a pattern that matches none, or a bad option. `notes` is told of plugins that a pattern could not
// look into.
std::vector<PluginPlan> select_minimizers(const std::vector<std::string>& wanted,
                                          const Registry& registry,
                                          std::vector<std::string>& notes);

// The minimizer replaces the chain and the fall-back of the outermost level. The default search
// replaces those of all.
StrategyPlan with_minimizer(StrategyPlan strategy, const PluginPlan& minimizer);
bool names_a_minimizer(StrategyPlan strategy);
// Gives `max_evaluations` to each named minimizer that has none lower.
StrategyPlan with_budget(StrategyPlan strategy, std::uint64_t budget);

// "newton", "auto", "a then b else c", or for several levels "brent > auto > closed-form".
std::string minimizers_of(const StrategyPlan& strategy, const Registry& registry);

}  // namespace nestim
