// The covariance of the estimates, from the criterion's curvature, and what follows from it.
#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

// Writes the covariance, the standard errors and, where the first is all but singular, its root.
// It is the inverse of the Hessian or, in least squares, of J'J over the variance. The status must
// be an optimum, and `fit` must list the parameters. Those that are fixed or on an edge get NaN.
// Past the dense limit it writes the factors of the covariance in its place.
void write_covariance(Solver& solver, Fit& fit);
// The same, with the spreads of centred effects as theta has them.
void write_covariance_of_theta(Solver& solver, Fit& fit);

// The coefficient that is the one estimated sd of a regression with normal errors, if the model is
// such. Its inference then follows Student's t and the F rule.
std::optional<std::size_t> regression_sd(const Model& model);

// The units, less the estimated coefficients other than that sd.
double degrees_of_freedom(const Model& model);

// The variance of a function of the estimates. One without a variance, as on a bound, is constant.
double delta_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                      const Fit& fit);

}  // namespace nestim
