// From a plan to the constraints of any problem, and other formulas of parameters alone.
#pragma once

#include <nestim/model/problem/problem.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

// Of one item of a list in [model].
std::string place_of_item(const Plan& plan, std::string_view key, std::size_t index);

// A name such as a[left] is of the parameter a.
std::optional<std::size_t> parameter_named(const Problem& problem, std::string_view name);
// The problem must have all its parameters.
Expression term_of(Formula formula, const Problem& problem, const std::string& place);

// Gives each model those of the plan's constraints whose parameters it has. Returns notes on the
// others. `columns` are those of the data.
std::vector<std::string> add_constraints(const Plan& plan, std::span<Problem> models,
                                         std::span<const std::string> columns);

bool is_constrained(const Plan& plan, std::string_view parameter);

}  // namespace nestim
