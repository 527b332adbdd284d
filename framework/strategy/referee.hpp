// Follows a solver's search from outside, as a comparison of minimizers must.
#pragma once

namespace nestim {

class Criterion;
class Landscape;
struct Verdict;

class Referee {
 public:
  // The point stands at the start, from where it may be moved.
  virtual void begin(Landscape& landscape) = 0;
  // After each evaluation by a criterion that reports to it. Infinity where there is no value.
  virtual void note(const Criterion& criterion, double value) = 0;
  // Later evaluations are the judge's.
  virtual void end() = 0;
  // The default search's verdict on the same sample, which the solver then need not find.
  virtual const Verdict& diagnosis() const = 0;

 protected:
  ~Referee() = default;
};

}  // namespace nestim
