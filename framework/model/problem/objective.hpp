// From a plan to an objective without data.
#pragma once

#include <nestim/model/problem/constraints.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// With its constraints. Mistakes throw an Error with their place in the plan.
Problem compile_objective(const Plan& plan, const Registry& registry);

}  // namespace nestim
