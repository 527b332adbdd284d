// A distribution's quantiles: the plugin's own, or else its cdf inverted.
#pragma once

#include <nestim/registry/plugin.hpp>

namespace nestim {

inline bool has_quantiles(const Distribution& distribution) {
  return distribution->quantile != nullptr || (distribution->flags & NESTIM_HAS_CDF) != 0;
}

// As nestim_distribution.quantile, for a distribution that has_quantiles().
nestim_status quantiles_of(const Distribution& distribution, const nestim_block& block,
                           double* quantiles);

}  // namespace nestim
