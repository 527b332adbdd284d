// Tells whether a descent that found no optimum has run into a limit of its formula: a sigmoid that
// has become a step, a decay that is a spike on the first row, two terms that cancel ever more.
// The judge's walks often cannot follow such a valley, which is narrow, bent and blurred by
// rounding. But the formula is known to pin its coefficients down at ordinary values, and here some
// have gone far beyond those, to where the data no longer hold them.
#pragma once

#include <nestim/search/curve/draws.hpp>
#include <nestim/strategy/landscape.hpp>
#include <nestim/verdict/verdict.hpp>

namespace nestim {

// If so, makes the verdict `unbounded`. The point must stand where the descent ended, and stays.
void recognise_limit(Landscape& landscape, const CurveAnatomy& anatomy, const Landmarks& landmarks,
                     Verdict& verdict);

}  // namespace nestim
