// Where a profile crosses a given height, and the evidence for it. A point below the height is
// inside, however it was found; one above proves nothing unless its search came to an end.
#pragma once

#include <nestim/optimize/profile.hpp>

namespace nestim {

struct End {
  enum class Kind {
    crossing,  // the profile is at the height there
    bound,     // it is still inside where the target can go no further
    open,      // it tends to a limit below the height
    pole,      // the search inside falls without limit first
    unknown    // it could not be followed to any of these
  };
  Kind kind;
  double t, target;   // of the end; for the last three kinds, as far as the profile was followed
  ProfilePoint last;  // the point that is nearest to that
};

// The gain that the search for a point next to a crossing may leave to its quadratic model.
inline constexpr double crossing_tolerance = 1e-4;

// From a point inside. `path` is left with the points that were traced.
End find_end(Profile& profile, const ProfilePoint& from, double direction, const Contour& contour,
             Path& path);

}  // namespace nestim
