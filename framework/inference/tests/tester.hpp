// Runs the tests of one problem and strategy on fit after fit. It belongs to one thread.
#pragma once

#include <cstdint>
#include <vector>

#include <nestim/inference/tests/hypotheses.hpp>
#include <nestim/inference/tests/p_values.hpp>

namespace nestim {

class Tester {
 public:
  // All must outlive it. `threads` and `team` serve the bootstrap.
  Tester(const Problem& problem, const Strategy& strategy, const Hypotheses& hypotheses,
         std::size_t threads, Team& team);

  // For a caller that asks only whether p is at most `size`, which most bootstraps tell early.
  void decide_at(double size) { resampling_.decisive = size; }

  // Of the solver's last sample, one for each of the hypotheses' names. The solver moves if a
  // restricted fit leads it to a better optimum. `stream` tells its resamples from those of others.
  std::vector<TestResult> run(Solver& solver, std::uint64_t stream);

 private:
  void test_chi_square(Solver& solver, TestResult& result) const;
  void test_goodness(Solver& solver, TestResult& result) const;
  void test_restriction(const Hypothesis& hypothesis, Solver& solver, TestResult& result) const;

  const Problem& problem_;
  const Strategy& strategy_;
  const Hypotheses& hypotheses_;
  Resampling resampling_;
};

}  // namespace nestim
