// Recognises an objective that has no least value: it falls without limit, into a pole, or ever
// more slowly towards an asymptote.
#pragma once

#include <nestim/solve/examination.hpp>

namespace nestim {

// A variable that runs off then ends on a range limit, and not in an overflow.
void limit_ranges(Space& space);

// Of the point at which a descent from `start` has ended without a certificate. `first_unit` is
// what a large change did there. Each gives the status `unbounded` if it returns true.
bool recognise_endless_fall(Estimation& estimation, double first_unit, Conclusion& result);
bool recognise_pole(Estimation& estimation, Conclusion& result);
// If the fall turns out to end, it gives the point from which to go on.
std::optional<Vector> follow_fall(Estimation& estimation, const Vector& start, Conclusion& result);

}  // namespace nestim
