// Checks default fits and their profile intervals against slow searches on values alone.
#pragma once

#include <nestim/nestim.hpp>

#include "case.hpp"

namespace nestim::reliability {

struct Checked {
  Status status;
  std::string fault;  // empty if the fit is right
};

// A fault is an optimum that is not the best interior one, an `unbounded` although an interior
// optimum exists, an `objective` that is not the criterion at the estimates, or a search that did
// not come to an end.
Checked check_default_fit(const Case& sample);
// A fault is an end that is missing, that has points of the likelihood region beyond it, or that
// lies outside that region. The case must have no formula.
Checked check_intervals(const Case& sample);

}  // namespace nestim::reliability
