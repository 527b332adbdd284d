// Profile intervals: where the estimator's own criterion, at its best in everything else, has risen
// as far as the cutoff says. The search inside a profile is local, so each is traced from the
// optimum and from every other point that may lie on a lower branch.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/inference/region.hpp>
#include <nestim/inference/surrogates.hpp>

namespace nestim {

class ProfileIntervals {
 public:
  // The solver's last sample must have an optimum.
  ProfileIntervals(Solver& solver, const Cutoff& cutoff);

  // An end that does not exist is the edge of the domain; one that cannot be found is NaN.
  void write(const Indices& coefficients, std::span<Estimate> parameters);
  void write(Quantity& quantity, Conditional& conditional, const Fit& fit, Estimate& estimate);

  // Whole sentences on whatever went amiss, each after a space.
  std::string remarks() const;

 private:
  // The search for one interval.
  struct Ends {
    Profile& profile;
    Contour contour;
    std::optional<std::size_t> coefficient;     // unless it is of a derived quantity
    std::array<std::optional<End>, 2> found{};  // towards lower and higher t

    std::optional<End>& towards(double direction) { return found[direction < 0 ? 0 : 1]; }
  };

  Contour contour_for(std::size_t i) const;
  bool is_at_edge(std::size_t coefficient) const;
  std::optional<ProfilePoint> first_point(Ends& ends) const;
  void trace_from_optimum(Ends& ends, const std::optional<ProfilePoint>& first);
  void trace_from_other_ends(Ends& ends);
  bool extend(Ends& ends, double direction, const Vector& seed, double t);
  bool extend(Ends& ends, double direction, const ProfilePoint& from);
  void note_lower_points();
  double end_value(Ends& ends, double direction, double side, const Estimate& estimate,
                   double reached, double edge);

  Solver& solver_;
  const Model& model_;
  const Conclusion& optimum_;
  const Cutoff& cutoff_;
  Region region_;
  std::vector<Vector> rivals_;   // other optima and corners inside the contour
  std::vector<Vector> reached_;  // where traces have ended
  Path path_;
  std::optional<Surrogates> surrogates_;

  std::optional<Solution> lower_;  // the lowest point met, if it is below the optimum
  std::vector<std::string> into_pole_, lost_;
};

}  // namespace nestim
