// The source of starts for a regression whose criterion has many optima, one for each set of rows
// that it might trust: curves through as many rows as there are coefficients, since some such
// elemental subset is free of outliers (Rousseeuw and Leroy, 1987).
#pragma once

#include <nestim/solve/start.hpp>

namespace nestim {

// `pilot` has solved the same sample by least squares.
void restart_from_subsets(Estimation& estimation, Solver& pilot, const Guess& guess,
                          Multistart& multistart);

// The same for a criterion that has only a few optima, where its starts are not the plan's: a few
// such curves, and the other minima of least squares.
void restart_from_pilot(Estimation& estimation, Solver& pilot, const Guess& guess,
                        Multistart& multistart);

// Those of a least-squares problem, fitted from `from`, that leave the least median residuals.
std::vector<Vector> least_medians_of_squares(Estimation& squares, const Start& from);

}  // namespace nestim
