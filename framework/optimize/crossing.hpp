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
    obstacle,  // it is still inside where the function ceases, or leaps over the height
    unknown    // it could not be followed to any of these
  };
  Kind kind;
  double t;           // of the end; for the last four kinds, as far as the profile was followed
  ProfilePoint last;  // the point that is nearest to that
};

// The last few points of a path that are well apart, the last first, with their places on a
// logarithmic scale of the way from `origin`.
struct Tail {
  Tail(std::span<const ProfilePoint> path, double origin, bool is_logarithm);

  // The rate at which something changes from point i + 1 to point i.
  template <class Of>
  double slope(std::size_t i, Of of) const {
    return (of(*points[i]) - of(*points[i + 1])) / (places[i] - places[i + 1]);
  }

  std::size_t count = 0;
  std::array<const ProfilePoint*, 3> points{};
  std::array<double, 3> places{};
};

// The gain that the search for a point next to a crossing may leave to its quadratic model.
inline constexpr double crossing_tolerance = 1e-4;

// From the optimum, unless the t of that is given; from a point outside, the end is unknown. `path`
// is left with the points that were traced, and the profile's left_aside() with those inside that
// were not.
End find_end(Profile& profile, const ProfilePoint& from, double direction, const Contour& contour,
             Path& path, std::optional<double> optimum = {});

}  // namespace nestim
