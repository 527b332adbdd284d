// Making one run of a benchmark. Apart from its times, what it gives depends on nothing but the
// run and its reference run, so any process may make any of them.
#pragma once

#include <nestim/solve/diagnosis.hpp>
#include <nestim/study/compare/benchmark.hpp>
#include <nestim/support/isolated.hpp>

namespace nestim {

// All that can be said of a run without knowing the others. But for those in the diagnosis, values
// are in the units that users see.
struct Attempt {
  bool failed = false;
  Diagnosis diagnosis;
  std::string message;
  bool claimed_success = false;
  double value = not_a_number;        // where it ended; not finite if that misses a constraint
  double start_value = not_a_number;  // whether that meets them or not
  std::vector<double> estimates;      // of the free parameters

  // Of least squares with an estimated sd: the criterion is so many logarithms of the sum. If the
  // curve goes through every point, any value below the second is as good.
  double logarithms = 0, exact_below = not_a_number;

  // If the diagnosis is an optimum: where exactly it lies and how low, by a last Newton step, and
  // by how much another may differ and be as good.
  std::vector<double> optimum;
  double floor = not_a_number, rounding = 0, tolerance = 0;

  // In all, and until it came as low as it did, or as it had to.
  std::uint64_t evaluations = 0, evaluations_to_floor = 0;
  Counts counts, counts_to_floor;
  double seconds = not_a_number, seconds_to_floor = not_a_number;
  std::vector<TracePoint> falls;           // with values in place of gaps
  std::vector<double> values_until_falls;  // how many had been computed at each
};

// `reference` is null for a run that is itself one. It never throws.
Attempt attempt(const Benchmark& benchmark, const RunSpec& spec, const Attempt* reference,
                Pulse& pulse);
Attempt failed_attempt(std::string message);

}  // namespace nestim
