// Making a distribution from options, a typed formula or other distributions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nestim/registry/distribution.hpp>

namespace nestim {

struct Recipe {
  std::vector<Distribution> parts;
  std::vector<double> options;  // one for each of the plugin's, or none for their defaults
  const nestim_program* program = nullptr;
  std::vector<std::string> names;  // of the program's parameters, then of its predictors
};

// A plugin that makes no instances is its own, and takes only the empty recipe. The name of one
// made from parts or options is NAME(PART, ..., OPTION = VALUE). Throws an Error at `place`.
Distribution instance_of(const Plugin<nestim_distribution>& plugin, const Recipe& recipe,
                         std::string_view place);

// Whether it makes instances, but declines the empty recipe.
bool needs_parts(const Plugin<nestim_distribution>& plugin);

}  // namespace nestim
