// What the scan does for one shift, for a shift that differs from row to row: by a formula, or by
// level. A barrier keeps it clear of the values, and is drawn back step by step. The optimum that
// goes with the barrier either stays behind, or follows it all the way to a value.
#pragma once

#include <vector>

#include <nestim/search/shift_scan.hpp>

namespace nestim {

class ShiftApproach {
 public:
  using Outcome = ShiftScan::Outcome;

  explicit ShiftApproach(Landscape& landscape) : landscape_(landscape) {}

  // One outcome for each of `shifts`, or for the formula if there are none: an optimum, an edge or
  // a pole. The point must stand at the start, and is left where the barrier was last.
  std::span<const Outcome> run(std::span<const std::size_t> shifts);
  // Whether the point stands so far below the values that the family is its limit.
  bool is_far_out();

 private:
  void measure_gaps();
  bool classify(double factor);

  Landscape& landscape_;
  std::span<const std::size_t> shifts_;
  double spread_ = 0;
  std::vector<double> gaps_, gaps_before_;
  std::vector<Outcome> outcomes_;
};

}  // namespace nestim
