// The search over knots. Between two breakpoints the criterion is smooth, so each such gap is a
// bounded problem of its own (Hudson, 1966), and a corner is a minimum on the bound of two of them.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

// Tries each knot in its other gaps, from the minima so far.
void restart_from_gaps(Estimation& estimation, Multistart& multistart);

// The nearest minimum, tested, in a space that bounds each knot to its gap. Where such a bound
// holds it, the gap beyond has nothing lower.
Minimum descend_across_gaps(Estimation& estimation, const Space& space, const Vector& start);

// A knot of such a minimum that may stand anywhere in its gap, as it may with a single row on one
// side. The minimum is then moved to the middle, since towards an end other coefficients diverge.
std::optional<std::size_t> knot_on_ridge(Estimation& estimation, const Space& space,
                                         Optimality& at);

}  // namespace nestim
