// Quantiles of a family that has only a cdf.
#pragma once

#include <nestim/registry/distribution.hpp>

namespace nestim {

// As Distribution::quantiles, for any number of rows.
bool quantiles_from_cdf(const Distribution& distribution, const nestim_block& block,
                        double* quantiles);

}  // namespace nestim
