// Making one run of a benchmark. Apart from its times, what it gives depends on nothing but the
// run and its reference run, so any process may make any of them.
#pragma once

#include <nestim/solve/diagnosis.hpp>
#include <nestim/study/compare/benchmark.hpp>
#include <nestim/support/isolated.hpp>

namespace nestim {

// All that can be said of a run without knowing the others. Values are the criterion's own.
struct Attempt {
  bool failed = false;
  Diagnosis diagnosis;
  std::string message;
  bool claimed_success = false;
  double scale = 1;               // turns a value into the criterion that users see
  std::vector<double> estimates;  // of the free parameters

  // If the diagnosis is an optimum: where exactly it lies and how low, by a last Newton step.
  std::vector<double> optimum;
  double floor = not_a_number, rounding = 0;

  std::uint64_t evaluations = 0, evaluations_to_floor = 0;
  double seconds = not_a_number, seconds_to_floor = not_a_number;
  std::vector<TracePoint> trace;  // with values in place of gaps
};

// `reference` is null for a run that is itself one. It never throws.
Attempt attempt(const Benchmark& benchmark, const RunSpec& spec, const Attempt* reference,
                Pulse& pulse);
Attempt failed_attempt(std::string message);

}  // namespace nestim
