// Scoring the runs of a benchmark against one another.
#pragma once

#include <nestim/study/compare/attempt.hpp>

namespace nestim {

// There is an attempt for each of the benchmark's reference runs, and for each of its runs.
Comparison score(const Benchmark& benchmark, const std::vector<Attempt>& references,
                 const std::vector<Attempt>& attempts);

}  // namespace nestim
