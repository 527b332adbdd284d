// How far a sample is from its fit.
#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

// Whether each row has an independent normal error of known size, so that the fit has a chi-square.
bool has_known_errors(const Problem& problem);
// The sum of the squared residuals, each over its sigma, of a fit by maximum likelihood.
double chi_square_of(Solver& solver);

// The Anderson-Darling statistic of the rows' probability integral transforms. A row that is
// censored, rounded or discrete is spread evenly over its interval (Czado, Gneiting and Held 2009,
// Biometrics 65). NaN if some row has no transform.
double anderson_darling(Solver& solver);

}  // namespace nestim
