#include <algorithm>
#include <cmath>

#include <nestim/study/compare/progress.hpp>

namespace nestim {
namespace {

// Where the criterion is a multiple of the logarithm of a sum of squares, the share is of that sum.
// A start that misses a constraint may lie below the best, and then the way is as long upwards.
double ceiling_for(double accuracy, double start, double best, double logarithms) {
  constexpr double last_digits = 1e-11;  // of the best, which a start may already share
  const double way = std::abs(start - best);
  const double left =
      logarithms > 0
          ? way + logarithms * std::log(accuracy + (1 - accuracy) * std::exp(-way / logarithms))
          : accuracy * way;
  return best + left + last_digits * std::abs(best);
}

}  // namespace

std::vector<TracePoint> falls_of(std::span<const double> values, double least) {
  constexpr std::uint64_t resolution = 1000;
  std::vector<TracePoint> falls;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] >= least && values[i] < (falls.empty() ? infinity : falls.back().gap)))
      continue;
    if (falls.size() > 1 && (i + 1 - falls.end()[-2].evaluations) * resolution < i)
      falls.pop_back();
    falls.push_back({i + 1, values[i]});
  }
  return falls;
}

std::vector<TracePoint> thinned(std::span<const TracePoint> falls) {
  std::vector<TracePoint> trace;
  for (const TracePoint& fall : falls) {
    const double last = falls.back().gap;
    if (trace.empty() || &fall == &falls.back() ||
        5 * fall.evaluations >= 6 * trace.back().evaluations ||
        10 * (fall.gap - last) < trace.back().gap - last)
      trace.push_back(fall);
  }
  return trace;
}

PerAccuracy values_to_accuracies(const Attempt& attempt, double start, double best, double least) {
  PerAccuracy counts = at_no_accuracy;
  for (std::size_t k = 0; k < accuracies.size() && std::isfinite(start); ++k) {
    const double ceiling = ceiling_for(accuracies[k], start, best, attempt.logarithms);
    const auto first = std::ranges::find_if(
        attempt.falls, [&](const TracePoint& fall) { return fall.gap <= ceiling; });
    if (first != attempt.falls.end() && first->gap >= least)
      counts[k] = attempt.values_until_falls[first - attempt.falls.begin()];
  }
  return counts;
}

}  // namespace nestim
