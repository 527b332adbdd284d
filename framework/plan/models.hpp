// A plan with several models, as one plan for each.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <nestim/plan/plan.hpp>

namespace nestim {

// Each is whole: it has its own settings among `parameters`, and its own lines among `places`.
std::vector<Plan> plans_of_models(const Plan& plan);

// Calls `compile` with the plan of each model, and again without any entry that it finds Unsuited.
// Throws for an entry that suits no model. Returns notes on the settings that suit only some.
std::vector<std::string> compile_models(const Plan& plan,
                                        const std::function<void(const Plan&)>& compile);

}  // namespace nestim
