// Writes what a fit with random effects says of its groups. Their intervals are Wald's, since a
// group's effects are no parameters to profile, and resamples have other groups.
#pragma once

#include <span>

#include <nestim/inference/quantity.hpp>
#include <nestim/inference/request.hpp>

namespace nestim {

// Fit::integration and, at an optimum, Fit::effects. Call it once the fit has its covariance.
void write_group_effects(Solver& solver, const Request& request, Fit& fit);

// Those of Fit::derived that are of a group which `at` names.
void write_group_predictions(Solver& solver, const Request& request, std::span<Quantity> quantities,
                             Conditional& conditional, Fit& fit);

}  // namespace nestim
