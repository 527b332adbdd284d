#include <algorithm>
#include <cmath>

#include <nestim/registry/options.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/solve/options.hpp>

namespace nestim {
bool Estimator::same_as(const Estimator& other) const {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return plugin.functions == other.plugin.functions &&
         std::ranges::equal(options, other.options, same);
}

PluginInstance Estimator::instantiate() const {
  void* instance = nullptr;
  plugin.library->require(plugin->create(options.data(), &instance));
  return {instance, plugin->destroy};
}

Estimator choose_estimator(const PluginPlan& plan, const Registry& registry,
                           std::string_view place) {
  Estimator estimator{registry.estimator(plan.name, place)};
  estimator.options =
      option_values(plan.name, plan.options, estimator.plugin.library->options(), place);
  return estimator;
}

Minimizer choose_minimizer(const PluginPlan& plan, const Registry& registry,
                           std::string_view place) {
  Minimizer minimizer{registry.minimizer(plan.name, place)};
  const auto own = minimizer.plugin.library->options();
  std::vector<nestim_option> declared(own.begin(), own.end());
  declared.push_back(
      {"max_evaluations", "", static_cast<double>(minimizer.max_evaluations), 1, 1e12});
  declared.push_back({"tolerance", "", not_a_number, 0, 1e6});
  minimizer.options = option_values(plan.name, plan.options, declared, place);
  minimizer.max_evaluations = static_cast<std::uint64_t>(minimizer.options[own.size()]);
  if (!std::isnan(minimizer.options.back())) minimizer.tolerance = minimizer.options.back();
  minimizer.options.resize(own.size());
  return minimizer;
}

}  // namespace nestim
