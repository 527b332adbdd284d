// Records drawn values in the way that a design's own were: rounded, censored or inspected.
//
// This is the conditional bootstrap of Davison and Hinkley (1997, Bootstrap Methods and their
// Application, section 3.5). A censored unit keeps its limit. Any other gets one beyond its own
// value, from the Kaplan-Meier estimate of the distribution of the limits.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <nestim/model/problem/problem.hpp>
#include <nestim/model/problem/sample.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// The limits of right censoring. Negating every value makes them those of left censoring.
class CensoringLimits {
 public:
  struct Unit {
    double value;  // its limit if it is censored; otherwise its limit is no less than this
    bool censored;
    double weight;
  };

  void estimate(std::span<const Unit> units);
  // Infinite if the unit escapes censoring.
  double draw(std::size_t unit, RandomStream& random) const;

 private:
  struct Knowledge {
    std::size_t first;  // the first of `limits_` that the unit can have
    bool is_certain;
  };

  std::vector<double> limits_;
  std::vector<double> reaching_;  // the probability of each limit or more, and last of none
  std::vector<Knowledge> units_;
};

class Recorder {
 public:
  // `resolution` is 0 where values are not rounded.
  explicit Recorder(double resolution, bool is_discrete = false)
      : resolution_(resolution), is_discrete_(is_discrete) {}

  // The design has one row for each unit, and must stay valid.
  void bind(const Sample& design);
  bool is_exact() const { return design_->upper.empty() && resolution_ == 0; }
  // What is known of a unit that has this value, as the two ends of a Sample's row.
  Interval record(std::size_t unit, double value, RandomStream& random) const;

 private:
  Interval ends_of(std::size_t unit) const {
    return {design_->response[unit], design_->upper_end(unit)};
  }
  // Follow-up is counted from a unit's own entry.
  double entry_of(std::size_t unit) const {
    return design_->window_lower.empty() || std::isinf(design_->window_lower[unit])
               ? 0
               : design_->window_lower[unit];
  }
  void estimate_limits();
  void find_schedule();
  Interval rounded(double value) const;
  Interval measured_like(std::size_t unit, double value) const;

  double resolution_;
  bool is_discrete_;
  const Sample* design_ = nullptr;
  CensoringLimits right_, left_;
  std::vector<std::size_t> measured_;  // the units with two finite ends
  std::vector<double> schedule_;       // of inspections, if all units share one
};

}  // namespace nestim
