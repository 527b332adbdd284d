// What the values of a run say of its progress. A TracePoint here has a value in place of its gap.
#pragma once

#include <nestim/study/compare/attempt.hpp>

namespace nestim {

// Each new lowest value: all of them at first, and later enough to know when it came to 0.1%. A
// value below `least` is from a pole or from some of the rows, and is passed over.
std::vector<TracePoint> falls_of(std::span<const double> values, double least);

// Enough of them to draw: at each fifth more of evaluations and each tenfold fall towards the last.
std::vector<TracePoint> thinned(std::span<const TracePoint> falls);

// For each accuracy, the count of values at which the run passed the test of Moré and Wild (2009):
// at most that share of the way from `start` to `best` is left. A value below `least` does not
// pass.
PerAccuracy values_to_accuracies(const Attempt& attempt, double start, double best, double least);

}  // namespace nestim
