// Tells whether a descent that found no optimum has run into a limit of its formula: a sigmoid that
// has become a step, a decay that is a spike on the first row, two terms that cancel ever more.
// The traces of a diagnosis often cannot follow such a ridge, which is narrow, bent and blurred by
// rounding. But the formula is known to pin its coefficients down at ordinary values, and here some
// have gone far beyond those, to where the data no longer hold them.
#pragma once

#include <nestim/solve/curve/draws.hpp>
#include <nestim/solve/diagnose.hpp>

namespace nestim {

// If so, makes the diagnosis `unbounded`.
void recognise_limit(Estimation& estimation, const FormulaStructure& structure,
                     const DesignPoints& design, Conclusion& conclusion);

}  // namespace nestim
