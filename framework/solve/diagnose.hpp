// From where a search ended to a conclusion: examines the point, and goes on from it wherever that
// leaves a better one to find.
#pragma once

#include <nestim/solve/examination.hpp>

namespace nestim {

// Descends if that is still to do, diagnoses, and goes on from any better point that turns up.
void diagnose(Estimation& estimation, Conclusion& result);
inline Conclusion conclude(Estimation& estimation, const Minimum& minimum) {
  Conclusion result{minimum};
  diagnose(estimation, result);
  return result;
}
inline Conclusion conclude(Estimation& estimation, const Space& space, const Vector& start) {
  return conclude(estimation, {space, {{.theta = start}}});
}

// The same, for coefficients of which something is already known, and which stay as they are.
Conclusion conclude_beside(Estimation& estimation, Start start, std::vector<Finding> known);

// Whether a scale or a gap has all but vanished between two points, as it does on the way to a
// pole. Least squares has none.
bool has_collapsed(const Estimation& estimation, const Space& space, const Vector& from,
                   const Vector& to);

// Of two conclusions about one sample. A lower value does not count if its search came to no end,
// as it may be on the way to a pole.
bool is_better(const Diagnosis& one, const Diagnosis& other);
// The same for values in two units, as an objective has them. Its fall without limit beats all.
bool is_better(Diagnosis one, double unit, Diagnosis other, double other_unit);

}  // namespace nestim
