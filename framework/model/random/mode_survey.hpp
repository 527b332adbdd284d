// All the modes of each group's z. The density is probed along a line for each effect, and climbed
// from its peaks there.
#pragma once

#include <nestim/model/random/group_modes.hpp>

namespace nestim {

struct GroupMode {
  std::vector<double> z, spread;  // the second as invert_curvature gives it
  std::vector<double> hessian;    // packed
  double value = 0;
  double log_mass = 0;    // by Laplace's method
  bool is_first = false;  // it is the one that is reached from 0

  // The squared length of a step from it, in its sds.
  double squared_length(std::span<const double> step) const;
};

// It belongs to one thread.
class ModeSurvey {
 public:
  // All must outlive it.
  ModeSurvey(const Problem& problem, GroupDensity& density, ModeSearch& search);

  // Whether the density is concave at a few points along every effect.
  bool looks_concave(const GroupedRows::Batch& batch, std::span<JointDensity> groups);
  // With so many probes on each line. Leaves each group at its heaviest mode; false if one has
  // none.
  bool run(const GroupedRows::Batch& batch, std::span<JointDensity> groups, std::size_t probes);
  // The heaviest comes first.
  const std::vector<GroupMode>& modes(std::size_t group) const { return modes_[group]; }

 private:
  struct Peak {
    double value;
    std::size_t probe;
  };

  bool aim(std::size_t effect);
  void follow_line(const GroupedRows::Batch& batch, std::span<JointDensity> groups);
  void place(std::size_t group, std::size_t probe, JointDensity& joint) const;
  void find_peaks(std::size_t group);
  void climb(const GroupedRows::Batch& batch, std::span<JointDensity> groups);
  void follow_further_lines(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                            std::size_t effect);

  GroupDensity& density_;
  ModeSearch& search_;
  std::size_t effects_;
  std::vector<std::size_t> surveyed_;  // the effects in which the density need not be concave
  std::vector<double> stations_;       // of the probes, along a line
  std::vector<double> direction_;      // of the lines: a unit vector
  std::vector<double> bases_;          // for each group, a point of its line
  std::vector<double> values_;         // by group, then probe
  std::vector<std::vector<Peak>> peaks_;
  std::vector<std::vector<GroupMode>> modes_;
  std::vector<bool> is_climbing_;
};

}  // namespace nestim
