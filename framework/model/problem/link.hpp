// An argument such as exp(a + b*x) is a link function of a linear predictor. Taken apart, it starts
// from one linear fit, and its Hessian needs no second derivative of the formula.
#pragma once

#include <span>

#include <nestim/formula/formula.hpp>
#include <nestim/model/columns/kernels.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

// Replaces such a formula by its linear predictor in the `free` symbols, if the link suits the
// argument's domain. Otherwise it leaves the formula as it is, and gives the identity.
LinkFunction split_off_link(Formula& formula, std::span<const std::size_t> free, Interval domain);

// The linear predictor at which an argument has this value, or nearly.
double predictor_for(LinkFunction link, double value);

}  // namespace nestim
