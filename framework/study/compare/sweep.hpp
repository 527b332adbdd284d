// A minimizer with values to try for its options, as in "newton(tolerance=1e-4,1e-8)".
#pragma once

#include <nestim/plan/plan.hpp>

namespace nestim {

// One for each combination of the values, the last option's running fastest. Without parentheses,
// the name alone. Throws an Error for bad syntax, or more than `most` combinations.
std::vector<PluginPlan> read_sweep(std::string_view word, std::size_t most, std::string_view place);

// What reads back as that one combination.
std::string spelling_of(const PluginPlan& minimizer);

}  // namespace nestim
