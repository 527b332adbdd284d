// Observed proportions, of rows that are pooled until there is something to see.
#pragma once

#include <vector>

#include <nestim/result/regression.hpp>

namespace nestim {

struct Trials {
  double x, successes, trials;
};

// One dot for each value of x if there are few, or if each has many trials; or else for classes
// with about equal trials, at their mean x. Its bar is Wilson's interval at the given level.
std::vector<Dot> pooled_proportions(std::vector<Trials> rows, double level);

}  // namespace nestim
