// Judging the runs of a contest against one another.
#pragma once

#include <nestim/study/compare/attempt.hpp>

namespace nestim {

// There is an attempt for each of the contest's surveys, and for each of its bouts.
Comparison score(const Contest& contest, const std::vector<Attempt>& surveys,
                 const std::vector<Attempt>& attempts);

}  // namespace nestim
