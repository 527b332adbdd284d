#pragma once

#include <nestim/model/problem/problem.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// The entry of [parameters] for a name, or null.
const ParameterPlan* settings_of(const Plan& plan, std::string_view name);

// Gives a parameter the start, bounds, fixed value and prior of its entry, checked against its
// domain.
void apply_settings(Parameter& parameter, const Plan& plan, const Registry& registry);

// Throws an Error at `place` unless the value lies in the parameter's open domain.
void check_in_domain(double value, std::string_view what, std::string_view parameter,
                     Interval domain, std::string_view place);

// With the formula of every parameter that has one written in. Their names are added to `used`.
Formula expanded(Formula formula, const Plan& plan, std::vector<std::string>& used);
// The same for a formula of a problem's results, in which brackets name levels.
Formula with_definitions(Formula formula, const Problem& problem);

}  // namespace nestim
