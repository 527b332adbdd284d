#pragma once

#include <cstddef>
#include <vector>

namespace nestim {

// The product of Gauss-Hermite rules, for an integral over all of space against the standard normal
// density. The weights are divided by exp(-|x|^2 / 2), which the integrand is to bring itself.
struct HermiteRule {
  HermiteRule(std::size_t nodes, std::size_t dimensions);

  double centre_weight = 0;  // of the origin, which is not among the points
  std::vector<double> points;
  std::vector<double> log_weights;
};

}  // namespace nestim
