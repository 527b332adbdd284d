// The checks of each kind of plugin.
#pragma once

#include <span>

#include <nestim/cli/check/family.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim::check {

// `tiers` has a registry for each CPU tier at which the plugin was built, the lowest first.
void check_distribution(const std::string& name, std::span<const Registry> tiers, Checklist& list);
void check_curve(const std::string& name, std::span<const Registry> tiers, Checklist& list);
void check_objective(const std::string& name, const Registry& registry, Checklist& list);
void check_estimator(const std::string& name, const Registry& registry, Checklist& list);
void check_minimizer(const MinimizerPlugin& plugin, Checklist& list);

// One distribution at one point. `slack` multiplies the tolerances for rounding.
void check_family(const Family& family, const Family& baseline, const Values& parameters,
                  double slack, Checklist& list);

}  // namespace nestim::check
