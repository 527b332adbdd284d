#pragma once

#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/problem.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// Gives a finished problem the plan's random effects, if it has any, and adds their columns.
// Returns the names of the new parameters. Mistakes throw an Error with their place.
std::vector<std::string> add_random_terms(Problem& problem, const Plan& plan, const Source& source,
                                          const Registry& registry, Columns& columns);

// Of an objective, which has no groups.
void check_nothing_is_random(const Plan& plan);

}  // namespace nestim
