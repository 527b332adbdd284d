// Checks the default fit of a random formula against the slow multistart.
#pragma once

#include "curve_search.hpp"
#include "product.hpp"

namespace nestim::reliability {

struct CheckedCurve {
  Status status;
  std::string fault;  // empty if the fit is right
  double loss = 0;    // of log-likelihood, to the best interior optimum
};

struct CurveFit {
  TimedFit timed;
  double value;  // the multistart's, where the search ended
};
// `more` is added to the case's plan.
CurveFit fit_curve(const CurveCase& sample, const std::string& more);

// `best` is the value of the best interior optimum. These are faults:
//  - `converged` at a point that is no optimum, or without starts at a worse one than the best;
//  - `unbounded` or `not_identified`, unless the search got below the best;
//  - `not_converged`, if there is an interior optimum at all.
CheckedCurve check_curve_fit(const CurveCase& sample, double best);

}  // namespace nestim::reliability
