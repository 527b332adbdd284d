// Where a component's density is greatest at an end of its support, the likelihood jumps as that
// end passes each value. Its maxima stand on values, and no derivative leads from one to the next.
#pragma once

#include <nestim/solve/components/spikes.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

class Jumps {
 public:
  // The model must be bound.
  Jumps(Estimation& estimation, Spikes& spikes);

  bool exist() const { return !ends_.empty(); }
  // Moves the ends from value to value, and the rest by Newton's method, in turn. The result's
  // space holds the ends that stand on a value.
  Minimum descend(const Space& space, const Vector& theta);

 private:
  struct End {
    std::size_t coefficient;
    std::vector<double> places;  // just outside each value, rising
  };

  bool move(const End& end, const Space& space, Solution& point);

  LocalSearch& local_;
  Spikes& spikes_;
  std::vector<End> ends_;
};

}  // namespace nestim
