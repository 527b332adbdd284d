#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include <nestim/registry/bisection.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

// The doubles in their order, numbered outward from zero.
double double_of_rank(std::int64_t rank) {
  return std::copysign(std::bit_cast<double>(std::abs(rank)), static_cast<double>(rank));
}

// Halving the ranks closes on a quantile in 64 steps, whatever its size. The SDK has a faster way
// for its plugins, which needs a slope in x that the ABI does not carry.
bool bisect_cdf(const Distribution& distribution, nestim_block block, double* quantiles) {
  constexpr auto rank_of_infinity = std::bit_cast<std::int64_t>(infinity);
  std::array<std::int64_t, block_rows> low{};
  std::array<std::int64_t, block_rows> high{};
  low.fill(-rank_of_infinity);
  high.fill(rank_of_infinity);
  std::vector<double> log_cdf(column_count(distribution.parameters().size(), 2) * block_rows);
  const double* const probabilities = block.x;
  block.x = quantiles;
  for (int step = 0; step < 64; ++step) {
    for (std::size_t i = 0; i < block.rows; ++i)
      quantiles[i] = double_of_rank(std::midpoint(low[i], high[i]));
    if (!distribution.rows(NESTIM_LOG_CDF, block, 0, log_cdf.data())) return false;
    for (std::size_t i = 0; i < block.rows; ++i) {
      // A cdf that is NaN has overflowed, far out on one side.
      const bool is_above =
          std::isnan(log_cdf[i]) ? quantiles[i] > 0 : log_cdf[i] > std::log(probabilities[i]);
      (is_above ? high[i] : low[i]) = std::midpoint(low[i], high[i]);
    }
  }
  return true;
}

}  // namespace

bool quantiles_by_bisection(const Distribution& distribution, const nestim_block& block,
                            double* quantiles) {
  for (std::size_t first = 0; first < block.rows; first += block_rows) {
    std::array<const double*, NESTIM_MAX_PARAMETERS> parameters{};
    for (std::size_t k = 0; k < distribution.parameters().size(); ++k)
      parameters[k] = block.parameters[k] + ((block.varying >> k & 1U) != 0 ? first : 0);
    const nestim_block part{std::min(block_rows, block.rows - first), block.x + first, nullptr,
                            parameters.data(), block.varying};
    if (!bisect_cdf(distribution, part, quantiles + first)) return false;
  }
  return true;
}

}  // namespace nestim
