// What the table of `fit` shows below the estimates. Each writes nothing if no fit has any.
#pragma once

#include <nestim/report/fits_terms.hpp>

namespace nestim {

void write_constraints(const Fits& fits, FitRows rows, const Sink& sink);
void write_optima(const Fits& fits, const Sink& sink);
void write_explanations(const Fits& fits, const Sink& sink);

}  // namespace nestim
