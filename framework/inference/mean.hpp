// The mean of any family, from its density or its tails.
#pragma once

#include <nestim/optimize/solution.hpp>
#include <nestim/registry/distribution.hpp>

namespace nestim {

struct FamilyMean {
  // Infinite if one tail is too heavy. NaN if both are, or if the integral cannot be taken.
  double value = not_a_number;
  Vector gradient;            // in the family's parameters; zeros unless the value is finite
  bool is_undefined = false;  // both tails are too heavy
};

// At the parameters and the data of a block of one row.
FamilyMean mean_of_family(const Distribution& family, const nestim_block& row);

}  // namespace nestim
