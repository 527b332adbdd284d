// The default search for a family with a shift, whose criterion may have a pole at the least value
// and a limit far below it.
#pragma once

#include <nestim/search/descent.hpp>
#include <nestim/search/shift_approach.hpp>

namespace nestim {

class ShiftSearch {
 public:
  ShiftSearch(Landscape& landscape, Start& start, Judge& judge, Descent& descent);

  bool applies() const { return !shifts_.empty() || has_formula_; }
  // The point must stand at the start, and is left at the estimates.
  void run(Verdict& verdict);

  // The free shifts of the outermost stage.
  std::span<const std::size_t> shifts() const { return shifts_; }

 private:
  using Outcome = ShiftScan::Outcome;

  bool shifts_end_at_edge() const;
  bool finds_the_only_optimum(Verdict& verdict);
  bool may_have_rivals() const;
  void scan(Verdict& verdict);
  void approach_levels(Verdict& verdict);
  void approach_formula(Verdict& verdict);
  void note(std::size_t shift, Outcome outcome);
  void descend(Verdict& verdict);
  void settle(Verdict& verdict);
  void estimate_at_boundary(Verdict& verdict);
  bool solve_others(Verdict& verdict);
  void judge_others(Verdict& verdict);

  Landscape& landscape_;
  Start& start_;
  Judge& judge_;
  Descent& descent_;
  ShiftScan scan_;
  ShiftApproach approach_;
  bool has_formula_ = false;
  std::vector<std::size_t> shifts_, stuck_;
  std::vector<Finding> findings_;
};

}  // namespace nestim
