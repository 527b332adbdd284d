// Estimators and minimizers with their options checked.
#pragma once

#include <cstdint>
#include <vector>

#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

struct Estimator {
  EstimatorPlugin plugin;
  std::vector<double> options;

  bool is(std::uint32_t flag) const { return (plugin->flags & flag) != 0; }
  bool same_as(const Estimator& other) const;
};

struct Minimizer {
  MinimizerPlugin plugin;
  std::vector<double> options;
  // Options of every minimizer, which the framework enforces or passes on.
  std::uint64_t max_evaluations = 100'000;
  std::optional<double> tolerance;
};

Estimator choose_estimator(const PluginPlan& plan, const Registry& registry,
                           std::string_view place = {});
Minimizer choose_minimizer(const PluginPlan& plan, const Registry& registry,
                           std::string_view place = {});

}  // namespace nestim
