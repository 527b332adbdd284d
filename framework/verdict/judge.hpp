// Decides the status of a fit from the point itself, whatever its minimizer claimed. Where the
// derivatives leave a doubt, it walks the profile of the loosest coefficient both ways.
#pragma once

#include <cmath>

#include <nestim/verdict/stationarity.hpp>
#include <nestim/verdict/verdict.hpp>

namespace nestim {

inline bool is_near_overflow(double theta) {
  return theta != 0 && (std::abs(theta) > 1e150 || std::abs(theta) < 1e-150);
}

class Judge {
 public:
  explicit Judge(Landscape& landscape) : landscape_(landscape), stationarity_(landscape) {}

  // From the derivatives alone. False, with a verdict of not_converged, if they do not show an
  // optimum beyond doubt.
  bool certify(Verdict& verdict);
  // Leaves the point where it is.
  void decide(Verdict& verdict);
  // After a verdict of not_converged: moves to a better point that the walks met, if there was one.
  bool move_to_better_point();

  // Adds the bounds that held at the last test, and sets the status of an optimum.
  void note_bounds(Verdict& verdict) const;

  Stationarity& stationarity() { return stationarity_; }

 private:
  struct Walk {
    double drop = 0;      // to the lowest value met
    bool rises = false;   // it ended by going up
    bool levels = false;  // it ended because it had all but stopped falling
  };

  void investigate(std::size_t coefficient, double direction, Verdict& verdict);
  void conclude_drift(std::size_t coefficient, double direction, const Walk& walk,
                      Verdict& verdict);
  double limit_of(std::size_t coefficient, double direction) const;
  std::vector<Finding> companions_of(std::size_t coefficient) const;
  void conclude_ridge(std::size_t coefficient, Verdict& verdict);
  bool is_out_of_range(Verdict& verdict) const;
  bool has_redundant_curves(Verdict& verdict);
  Walk walk(std::size_t coefficient, double direction, int least_steps);
  double next_stop(std::size_t coefficient, double direction) const;
  double longest_step(std::size_t coefficient);

  Landscape& landscape_;
  Stationarity stationarity_;
  double flat_ = 0;  // a change of the criterion that counts as none
  double longest_step_ = infinity;
  double least_value_ = 0, judged_value_ = 0;
  bool is_settled_ = false;  // no optimum, and walks could tell no more
  Point::Saved judged_, best_, last_;
};

}  // namespace nestim
