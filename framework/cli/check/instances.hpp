// The instances of a plugin that are tried, and the bundled families that serve other checks.
#pragma once

#include <nestim/registry/registry.hpp>

namespace nestim::check {

// Besides the default: every choice, or a number to either side, whole if the range has room.
std::vector<double> other_values(const nestim_option& option);

// A bundled family of positive values that asks much of a fit: its shifted form has a pole.
Distribution family_with_pole(const Registry& registry);

// Those that the plugin takes: with each kind of part, and with each option changed in turn. If it
// takes none, the empty recipe, which brings out its own reason.
std::vector<Recipe> recipes_for(const std::string& name, const Registry& registry);

}  // namespace nestim::check
