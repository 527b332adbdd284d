// The share of a contender's runs that succeed within a cost.
#pragma once

#include <nestim/result/comparison.hpp>
#include <nestim/result/xy.hpp>

namespace nestim {

// What a run spent to succeed; NaN if it did not.
using CostOfRun = std::function<double(const Run&)>;

// For each contender, the costs at which its share rises, and the share from there on.
using CostProfiles = std::vector<std::vector<Xy>>;

// Of Dolan and Moré (2002): the cost over the least on the same problem from the same start.
CostProfiles performance_profiles(const Comparison& comparison, const CostOfRun& cost);
// Of Moré and Wild (2009): the cost in simplex gradients, of one more than there are parameters.
CostProfiles data_profiles(const Comparison& comparison, const CostOfRun& cost);

// The count of values to one of `accuracies`.
inline CostOfRun cost_at_accuracy(std::size_t index) {
  return [index](const Run& run) { return run.values_to_accuracy[index]; };
}

}  // namespace nestim
