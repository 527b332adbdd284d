// Quantiles of a family that has only a cdf.
#pragma once

#include <nestim/abi/nestim.h>

namespace nestim {

// As nestim_distribution.quantile.
nestim_status quantiles_from_cdf(const nestim_distribution& table, const nestim_block& block,
                                 double* quantiles);

}  // namespace nestim
