#pragma once

#include <span>

namespace nestim::benchmark {

// The shifted Weibull as a careful programmer would fit it by hand: an analytic gradient, one log
// and one exp a row, scaled parameters, and NLopt's L-BFGS. Returns the log-likelihood reached.
double fit_weibull_by_hand(std::span<const double> x);

}  // namespace nestim::benchmark
