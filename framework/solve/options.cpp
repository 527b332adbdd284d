#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/sdk/plugin.hpp>
#include <nestim/solve/options.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

double number_of_choice(const nestim_option& option, const std::variant<double, std::string>& given,
                        std::string_view place) {
  const std::vector<std::string_view> parts = split(option.choices, '|');
  const std::vector<std::string> choices(parts.begin(), parts.end());
  const auto* word = std::get_if<std::string>(&given);
  const std::string typed = word ? *word : fmt::format("{}", std::get<double>(given));
  const auto found = std::ranges::find(choices, typed);
  if (found == choices.end())
    throw Error(place, fmt::format("'{}' is not a value of the option '{}'", typed, option.name),
                suggestion(typed, choices));
  return static_cast<double>(found - choices.begin());
}

// One value for each declared option.
std::vector<double> values_of(const PluginPlan& plan, std::span<const nestim_option> declared,
                              std::string_view place) {
  std::vector<double> values;
  std::vector<std::string> names;
  for (const nestim_option& option : declared) {
    values.push_back(option.fallback);
    names.emplace_back(option.name);
  }
  for (const auto& [name, given] : plan.options) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size())
      throw Error(place, fmt::format("'{}' has no option '{}'", plan.name, name),
                  names.empty() ? "It takes none." : suggestion(name, names));
    const nestim_option& option = declared[index];
    const double* number = std::get_if<double>(&given);
    if (option.choices) {
      values[index] = number_of_choice(option, given, place);
    } else if (number && *number >= option.lower && *number <= option.upper) {
      values[index] = *number;
    } else {
      throw Error(place, fmt::format("the option '{}' of '{}' must be a number from {} to {}", name,
                                     plan.name, option.lower, option.upper));
    }
  }
  return values;
}

}  // namespace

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
  estimator.options = values_of(plan, estimator.plugin.library->options(), place);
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
  minimizer.options = values_of(plan, declared, place);
  minimizer.max_evaluations = static_cast<std::uint64_t>(minimizer.options[own.size()]);
  if (!std::isnan(minimizer.options.back())) minimizer.tolerance = minimizer.options.back();
  minimizer.options.resize(own.size());
  return minimizer;
}

}  // namespace nestim
