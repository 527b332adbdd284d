// The source of further starts for a curve inside any distribution. The first start is a
// least-squares fit, which a few wild or noisy rows can lead anywhere. These are fits in which such
// rows count for little, and the model's own criterion decides among them.
#pragma once

#include <nestim/solve/curve_start.hpp>

namespace nestim {

// `starts` has given the guess for this sample.
void restart_from_curves(Estimation& estimation, CurveStart& starts, const Guess& guess,
                         Multistart& multistart);

}  // namespace nestim
