// Separation (Albert and Anderson, 1984), for any family and formula: some rows can be fitted with
// certainty, and the others leave a direction free. Far along it the criterion is level, and would
// pass for a ridge.
#pragma once

#include <nestim/solve/examination.hpp>

namespace nestim {

// Makes a conclusion without an optimum `unbounded`, if that is what its point shows. At the
// `guess` no row is certain yet.
void recognise_separation(Estimation& estimation, const Vector& guess, Conclusion& result);

}  // namespace nestim
