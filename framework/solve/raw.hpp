// The raw mode: the plan's minimizers get the problem in the user's own variables, bounds and
// units, and least squares as half the plain sum. Points come and go in the solver's terms.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

class RawSearch {
 public:
  // The estimation must outlive it.
  explicit RawSearch(Estimation& estimation);
  ~RawSearch();

  // As Nesting::minimize, but the value is the one that the minimizers saw.
  Solution minimize(const Space& space, const Vector& start, const Effort& effort);
  const Nesting& nesting() const { return nesting_; }

 private:
  class Function;

  std::vector<Level> raw_levels();

  Estimation& estimation_;
  std::vector<std::unique_ptr<Function>> functions_;  // one for each criterion
  Nesting nesting_;
};

}  // namespace nestim
