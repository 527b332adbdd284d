// The mode of each group's z, by Newton's method for all the groups of a batch at once.
#pragma once

#include <nestim/model/random/group_density.hpp>

namespace nestim {

// The inverse C of the upper Cholesky factor of minus a group's curvature in z, plus `damping` on
// its diagonal, by rows. False unless that is positive definite.
bool invert_curvature(const JointDensity& group, double damping, std::vector<double>& inverse);

class ModeSearch {
 public:
  // From the z of each group that is wanted to a mode, where it is wanted no more. It keeps its
  // value and curvature from just before. False if any has found none.
  bool run(GroupDensity& density, const GroupedRows::Batch& batch, std::span<JointDensity> groups);
  bool has_found(std::size_t group) const { return climbs_[group].has_found; }

 private:
  struct Climb {
    std::vector<double> from, step;
    double value = 0;      // at `from`
    double decrement = 0;  // Newton's: twice the gain that the step promises
    double share = 0;      // of the step, which is being tried
    double reach = 0;      // no step is longer
    int failures = 0;      // of this step
    bool has_found = false;
  };

  // Takes what was evaluated, and sets the next z. False if there is no way on.
  bool advance(JointDensity& group, Climb& climb);
  bool find_step(const JointDensity& group, Climb& climb);

  std::vector<Climb> climbs_;
  std::vector<double> inverse_;
};

}  // namespace nestim
