// Maximizes the sum of r log(D / r), where D is the probability between neighbouring distinct
// values, both tails included, and r is how often the value at the upper end occurs.
// Cheng and Amin (1983), Journal of the Royal Statistical Society B 45, 394-403.
#include <cmath>

#include "cells.hpp"

namespace nestim {

class ProductOfSpacings {
 public:
  static constexpr auto name = "mps";
  static constexpr auto summary = "maximum product of spacings";
  static constexpr unsigned flags = NESTIM_HAS_PROFILE;

  static const char* objection(const BoundModel& model) { return objection_to_cells(model); }

  void bind(const BoundModel& model) {
    tally_.count(model);
    ties_ = 0;
    for (const double r : tally_.units)
      if (r != 1) ties_ += r * std::log(r);
    tally_.units.push_back(1);
  }

  bool evaluate(const BoundModel& model, const double* theta, Total& total) const {
    total.value += ties_;
    return model.add_cells(theta, tally_.values, tally_.units.data(), total);
  }

 private:
  Tally tally_;
  double ties_ = 0;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::ProductOfSpacings)
