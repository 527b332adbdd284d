// Starts that are spread about another, as a Latin hypercube (McKay, Beckman and Conover, 1979).
#pragma once

#include <nestim/optimize/multistart.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// The substreams of a strategy's seed, so that no two sources of starts draw the same numbers.
inline constexpr std::uint64_t substream_of_box = 2, substream_of_objective = 3,
                               substream_of_starts = 4;

// A variable with two limits goes anywhere between them. Any other moves either way: by up to a
// factor of ten if it is searched as a logarithm, by up to two of its scales if those are
// `measured` from data, and otherwise by a tenth to ten of them.
class Scatter {
 public:
  Scatter(Start centre, std::size_t count, RandomStream random, Indices measured = {});

  std::size_t size() const { return count_; }
  Vector operator[](std::size_t index) const;

 private:
  Start centre_;
  Indices moving_, measured_;
  std::size_t count_;
  std::vector<double> shares_;  // of each variable's range, by variable and then start
};

}  // namespace nestim
