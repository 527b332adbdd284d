// Every tolerance is a share of a large change of the variables. The start says how large that is,
// unless it is 0 or far from the point that is reached. The derivatives then may.
#pragma once

#include <nestim/solve/examination.hpp>

namespace nestim {

// Gives each variable that starts at 0 the least move that changes the objective or a constraint by
// its own size, if that is far from the scale that it has.
void measure_zero_starts(Estimation& estimation, Start& start);

// What a result leaves open that its coordinates are too coarse to show.
struct Doubts {
  double value = 0;
  std::vector<std::pair<std::size_t, double>> missed;  // constraints, and by how much

  bool any() const { return value != 0 || !missed.empty(); }
};

// Coordinates about the result that suit it, and in which the doubts are plain. Nothing if those
// would be much the same as its own.
std::optional<Start> finer_start(Estimation& estimation, const Conclusion& result,
                                 const Doubts& doubts);

// For a result that meets not all constraints: coordinates in which one step could.
std::optional<Start> start_within_reach(Estimation& estimation, const Conclusion& result);

}  // namespace nestim
