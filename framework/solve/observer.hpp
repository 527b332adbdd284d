#pragma once

#include <nestim/solve/diagnosis.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// Follows a solver's search from outside, as a comparison of minimizers must.
class Observer {
 public:
  // It may move the start.
  virtual void begin(Estimation& estimation, Start& start) = 0;
  // After each evaluation by a criterion that reports to it. Infinity where there is no value.
  virtual void note(const Criterion& criterion, const double* theta, unsigned wanted,
                    double value) = 0;
  // Later evaluations serve the diagnosis.
  virtual void end() = 0;
  // That of the default search on the same sample, which the solver then need not find.
  virtual const Diagnosis& diagnosis() const = 0;

 protected:
  ~Observer() = default;
};

}  // namespace nestim
