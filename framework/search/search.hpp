// The default search: whatever finds the estimate best, or shows that there is none.
#pragma once

#include <nestim/search/curve/search.hpp>
#include <nestim/search/shift_search.hpp>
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
  std::span<const std::size_t> shifts() const { return shift_search_.shifts(); }

 private:
  void run_with_restarts(Verdict& verdict);
  void restart_from_levels(Verdict& verdict);
  void try_sharp_edges(Verdict& verdict);

  Landscape& landscape_;
  Start& start_;
  Descent descent_;
  std::optional<CurveSearch> curve_search_;
  SubsetSearch subset_search_;
  ShiftSearch shift_search_;
};

}  // namespace nestim
