// Checks a default fit against a slow search that uses neither derivatives, the scan nor the judge.
#pragma once

#include <nestim/result/status.hpp>

#include "cases.hpp"

namespace nestim::reliability {

struct Checked {
  Status status;
  std::string fault;  // empty if the fit is right
};

// A fault is an optimum that is not the best interior one, an `unbounded` although an interior
// optimum exists, or a search that did not come to an end.
Checked check_default_fit(const Case& sample);

}  // namespace nestim::reliability
