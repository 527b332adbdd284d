// The default search for a distribution with several components: many starts on a digest of the
// rows, then the best of their minima on all rows. The estimate is the best maximum that is no
// spike, with its components in their usual order.
#pragma once

#include <nestim/solve/components/digest.hpp>
#include <nestim/solve/components/numbering.hpp>
#include <nestim/solve/components/spikes.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/start.hpp>

namespace nestim {

class Jumps;

class ComponentSearch {
 public:
  static bool suits(const Problem& problem) { return problem.distribution.components().size() > 1; }
  explicit ComponentSearch(Estimation& estimation);

  // After the model has been bound.
  void bind() { sites_.bind(); }
  // As Search::run.
  void run(const Guess& guess, Conclusion& best, std::vector<Vector>& others);

  bool is_spike(const Vector& theta) { return spikes_.at(theta); }
  bool leads_to_spike(const Space& space, const Vector& theta) {
    return is_spike(estimation_.local().minimize(space, theta, {same_minimum}).theta);
  }
  ComponentOrder& numbering() { return numbering_; }
  // The point to which the components are matched, where the plan's starts tell them apart.
  Vector example_in(const Guess& guess) const;

 private:
  Conclusion conclude_near(Jumps& jumps, const Guess& guess, const Vector& theta);

  Estimation& estimation_;
  Sites sites_;
  ComponentOrder numbering_;
  Spikes spikes_;
  Digest digest_;
};

}  // namespace nestim
