// The evaluations of every search of a plan.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace nestim {

struct TracedFit {
  std::span<const std::string> group;
  std::string_view model, strategy;
};

struct TracedEvaluation {
  std::size_t start;     // of the strategy's several, from 1
  std::uint64_t number;  // within its fit, from 1
  std::string_view phase, derivatives;
  std::string estimator;
  double objective;                    // infinite where there is none
  std::span<const double> parameters;  // NaN for one that this fit does not search
};

// Gets one call at a time, in the order of the fits, on any number of threads.
class TraceSink {
 public:
  // The parameters are those of all fits together.
  virtual void begin(std::span<const std::string> by, std::span<const std::string> parameters) = 0;
  virtual void take(const TracedFit& fit, const TracedEvaluation& evaluation) = 0;

 protected:
  ~TraceSink() = default;
};

}  // namespace nestim
