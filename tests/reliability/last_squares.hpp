// The sweeps' one look inside the product: an `unbounded` fit reports no figures, but whether it is
// right depends on how far down its search came.
#pragma once

#include <nestim/nestim.hpp>

namespace nestim::reliability {

// For the visitor of fit(): the sum of squares where the search of an `unbounded` regression ended.
double last_squares(Fitter& fitter);

}  // namespace nestim::reliability
