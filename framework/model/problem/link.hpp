// An argument such as exp(a + b*x) is a link function of a linear predictor. Taken apart, it starts
// from one linear fit, and its Hessian needs no second derivative of the formula.
#pragma once

#include <span>

#include <nestim/formula/formula.hpp>
#include <nestim/model/problem/problem.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

// The family's described parameter, from a model's formula and the plan's link. Throws an Error if
// the link does not suit that parameter.
Formula with_inverse_link(Formula formula, const Plan& plan, const Problem& problem);

// Throws an Error if the plan names no link, and its formula would mean different things to these.
void check_meanings(const Plan& plan, std::span<const Problem> models);

// Replaces such a formula by its linear predictor in the `free` symbols, if the link suits the
// argument's domain. Otherwise it leaves the formula as it is, and gives the identity.
LinkFunction split_off_link(Formula& formula, std::span<const std::size_t> free, Interval domain);

// The linear predictor at which an argument has this value, or nearly.
double predictor_for(LinkFunction link, double value);

}  // namespace nestim
