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
  // Where the last sample may have several optima: the guess, and the optima and cliffs that lost.
  std::span<const Point::Saved> other_starts() const { return other_starts_; }
  void forget() { other_starts_.clear(); }

 private:
  struct Found {
    double value;
    Point::Saved point;
  };

  void try_given_starts(Verdict& verdict);
  void run_with_restarts(Verdict& verdict);
  bool is_sparse() const;
  void restart_at_random(Best& best, Verdict& verdict);
  void restart_from_levels(Best& best, Verdict& verdict);
  void try_sharp_edges(Best& best, Verdict& verdict);
  void descend(Best& best, Verdict& verdict);
  void note(double value);

  Landscape& landscape_;
  Start& start_;
  Descent descent_;
  std::optional<CurveSearch> curve_search_;
  SubsetSearch subset_search_;
  ShiftSearch shift_search_;
  std::vector<Found> found_;
  std::vector<Point::Saved> other_starts_;
};

}  // namespace nestim
