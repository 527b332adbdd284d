// Fits as bytes, for another rank or a saved analysis.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/result/outline.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {

void carry(Wire& wire, Fit& fit);
// All but what the outline takes from the plan.
void carry(Wire& wire, Fits& whole);

}  // namespace nestim
