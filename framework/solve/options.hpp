// Estimators and minimizers with their options checked.
#pragma once

#include <cstdint>
#include <vector>

#include <nestim/optimize/minimizer.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

struct Estimator {
  EstimatorPlugin plugin;
  std::vector<double> options;

  bool is(std::uint32_t flag) const { return (plugin->flags & flag) != 0; }
  bool same_as(const Estimator& other) const;
  PluginInstance instantiate() const;
};

Estimator choose_estimator(const PluginPlan& plan, const Registry& registry,
                           std::string_view place = {});
Minimizer choose_minimizer(const PluginPlan& plan, const Registry& registry,
                           std::string_view place = {});

}  // namespace nestim
