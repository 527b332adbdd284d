// Sources of starts for any model. Each decides from the minima so far whether it is needed.
#pragma once

#include <nestim/solve/start.hpp>

namespace nestim {

// How many plain rows would pin the scales and shapes down as tightly as the lowest minimum does.
// Truncation, censoring and a limit close by all make them fewer, and leave room for other minima.
double effective_rows(Estimation& estimation, Multistart& multistart);

// The plan's own starts, where a pilot fit has led away from them.
void restart_from_plan(Estimation& estimation, const Guess& guess, Multistart& multistart);

// A curve with each coefficient that has a prior at its median: least squares knows nothing of
// those.
void restart_from_priors(Estimation& estimation, const Guess& guess, Multistart& multistart);

// The further starts of the family's plugin.
void restart_from_family(Estimation& estimation, const Guess& guess, double effective_rows,
                         Multistart& multistart);

// A guess from the rows of each level alone. Levels that share their centre but differ in spread
// have an optimum at the centre of each.
void restart_from_levels(Estimation& estimation, const Guess& guess, Multistart& multistart);

// A Latin hypercube about the guess. False if it was not needed.
bool restart_at_random(Estimation& estimation, const Guess& guess, double effective_rows,
                       Multistart& multistart);

}  // namespace nestim
