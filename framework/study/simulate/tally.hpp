// Summaries of replications that can be merged, and that are plain numbers to send elsewhere.
#pragma once

#include <span>

#include <nestim/result/simulation.hpp>
#include <nestim/result/test.hpp>

namespace nestim {

// One term's errors, as central moments (Pebay 2008, Sandia report SAND2008-6212), which lose no
// digits to a large bias. The third and fourth give the Monte Carlo errors of sd and RMSE.
class Tally {
 public:
  // An end that is NaN is open; with both NaN there is no interval.
  void add(const TermEstimate& term, double truth);
  void merge(const Tally& other);
  Accuracy accuracy(double truth) const;

 private:
  double count_ = 0, mean_ = 0;
  double squares_ = 0, cubes_ = 0, fourths_ = 0;  // sums of powers about the mean
  double intervals_ = 0, covered_ = 0;
};

class TestTally {
 public:
  void add(const TestResult& test, double size);
  void merge(const TestTally& other);
  Power power() const;

 private:
  std::uint64_t used_ = 0, bootstrapped_ = 0, rejected_ = 0;
};

// One for each strategy, of cells that are by truth and n, then strategy.
std::vector<StrategySummary> summarise(std::span<const SimulatedCell> cells,
                                       std::size_t strategies);

}  // namespace nestim
