// The search for both ends of one profile interval, over all the branches that seeds lead to.
#pragma once

#include <nestim/inference/seeds.hpp>

namespace nestim {

inline constexpr std::array both_directions{-1.0, 1.0};

class IntervalSearch {
 public:
  // All but the contour must outlive it. The first point is at the optimum, or else at `least_t`.
  IntervalSearch(Solver& solver, const Region& region, Seeds& seeds, Profile& profile,
                 const Contour& contour, double least_t = -infinity);

  // The end towards lower or higher t. Nothing if no point was found inside.
  std::optional<End>& towards(double direction) { return ends_[direction < 0 ? 0 : 1]; }
  // The t of the optimum, within the range of the axis.
  double origin() const { return origin_; }

  // Towards each end that is not yet known to be open or a crossing.
  void trace_from_optimum();
  // A logarithm's profile may fall again on the way to its edge, where the model has a limit.
  void look_at_edge();
  // So may a shape's, on the way to either infinity.
  void look_far_out();
  // From the seeds that are new to it. This learns most once the other intervals have been traced
  // from the optimum too.
  void try_other_branches();
  // Whether the target had no value at one of those that stand in the region.
  bool has_met_no_value() const { return has_met_no_value_; }

 private:
  bool is_open(double direction);
  std::optional<ProfilePoint> extend(double direction, const Vector& seed, double t);
  void extend(double direction, const ProfilePoint& from);
  bool has_levelled_off(const End& end) const;
  bool joins_pole(const ProfilePoint& from);
  double just_past(const End& end) const;
  void trace_from_reached();
  void restart_past_end(double direction);
  void scatter_past_end();
  void follow_fall(double direction, const ProfilePoint& point);
  void follow_escapes(double direction);

  LocalSearch& local_;
  const Region& region_;
  Seeds& seeds_;
  Profile& profile_;
  Contour contour_;
  bool has_outlier_modes_;  // it is of a scale or a shape of a regression
  double origin_;
  std::optional<ProfilePoint> first_;
  std::array<std::optional<End>, 2> ends_;

  // The seeds that have been tried: those reached, and those past each end where it then was.
  struct Tried {
    double t = not_a_number;
    std::size_t starts = 0, crossings = 0;
  };
  std::size_t reached_ = 0;
  bool has_scattered_ = false, has_met_no_value_ = false;
  std::array<Tried, 2> tried_;
};

}  // namespace nestim
