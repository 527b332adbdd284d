// The default search: whatever finds the estimate best, or shows that there is none.
#pragma once

#include <nestim/search/curve/search.hpp>
#include <nestim/search/shift_scan.hpp>
#include <nestim/search/subset_search.hpp>

namespace nestim {

class Search {
 public:
  Search(Landscape& landscape, Start& start, Judge& judge);

  // The point must stand at the start, and is left at the estimates.
  void run(Verdict& verdict);
  // For levels or minimizers that the plan chose: improves on a start that is only a placeholder.
  void complete_start() {
    if (curve_search_) curve_search_->complete_start();
  }

  // The free shifts of the outermost stage.
  std::span<const std::size_t> shifts() const { return shifts_; }

 private:
  void run_with_restarts(Verdict& verdict);
  void try_sharp_edges(Verdict& verdict);
  void run_with_shifts(Verdict& verdict);
  void scan_shifts();
  bool shifts_end_at_edge() const;
  bool is_on_corner(std::size_t shift) const;
  void settle(std::span<const Finding> findings, Verdict& verdict);
  void estimate_at_boundary(Verdict& verdict);
  bool solve_others(std::span<const std::size_t> shifts, Verdict& verdict);

  Landscape& landscape_;
  Start& start_;
  Judge& judge_;
  Descent descent_;
  ShiftScan scan_;
  std::optional<CurveSearch> curve_search_;
  SubsetSearch subset_search_;
  std::vector<std::size_t> shifts_, stuck_;
  std::vector<Finding> findings_;
  Point::Saved before_scan_;
};

}  // namespace nestim
