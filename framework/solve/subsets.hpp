// The source of starts for a regression whose criterion has many optima, one for each set of rows
// that it might trust: curves through as many rows as there are coefficients, since some such
// elemental subset is free of outliers (Rousseeuw and Leroy, 1987).
#pragma once

#include <nestim/solve/start.hpp>

namespace nestim {

// `pilot` has solved the same sample by least squares.
void restart_from_subsets(Estimation& estimation, Solver& pilot, const Guess& guess,
                          Multistart& multistart);

}  // namespace nestim
