#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

// Where a curve has saturated, a coefficient has so little effect that its unit is huge, or it
// moves along a narrow ridge with another. Either way a tail passes for a minimum. This then gives
// it its own size as its unit, withdraws the certificate, and returns true.
bool doubt_plateau(Estimation& estimation, Minimum& minimum);

}  // namespace nestim
