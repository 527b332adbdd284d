// Fitted values and bands of a fitter's last fit. They are empty if it has no estimates.
#pragma once

#include <nestim/result/bands.hpp>

namespace nestim {

class Fitter;

// At each row of the sample, with its residual.
Bands bands_at_rows(Fitter& fitter);

// Evenly over the range of one predictor, for each combination of levels. The other predictors
// stand where `inference.at` puts them; an Error is thrown if that leaves no clear choice.
Bands bands_on_grid(Fitter& fitter, std::size_t points = 101);

}  // namespace nestim
