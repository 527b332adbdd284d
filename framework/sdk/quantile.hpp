// nestim_distribution.quantile: a family's own, or its cdf inverted.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include <nestim/sdk/row_loops.hpp>

namespace nestim::detail {

// The middle one of the doubles between two. Any interval closes in 64 halvings, in any units.
inline double middle_double(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const auto sum = std::bit_cast<std::uint64_t>(abs(low)) + std::bit_cast<std::uint64_t>(abs(high));
  return (low < 0 ? -1 : 1) * std::bit_cast<double>(sum / 2);
}

// A value in the body of the distribution, as far as the parameters' roles tell.
template <class Family>
Pack centre_of(const auto&... parameters) {
  constexpr bool is_positive = Family::support == Support::positive;
  Pack centre = is_positive ? 1.0 : 0.0;
  std::size_t k = 0;
  for (const Pack value : {Pack(value_of(parameters))...}) {
    const std::uint32_t role = Family::parameters[k++].role;
    if (role == (is_positive ? NESTIM_SCALE : NESTIM_LOCATION)) centre = value;
  }
  return centre;
}

// Halley's method on the log-odds, which are nearly straight in both tails, against x or, on
// positive values, log x. Halving takes over where a step leaves the bracket or progress is slow.
template <class Family>
Pack invert_cdf(Pack p, const auto&... parameters) {
  constexpr bool is_positive = Family::support == Support::positive;
  constexpr int patience = 12;
  constexpr double largest = std::numeric_limits<double>::max();
  const Pack target = log(p / (1.0 - p));
  Pack low = is_positive ? std::numeric_limits<double>::min() : -largest;
  Pack high = largest;
  const Pack centre = centre_of<Family>(parameters...);
  Pack x = centre;
  if constexpr (Members<Family>::rough_quantile) {
    x = min(high, max(low, value_of(Family::rough_quantile(Constant<Pack>(p), parameters...))));
  }
  Mask done = first_lanes(0);
  for (int step = 0; step < patience + 2 * 66 && !all(done); ++step) {
    const Constant<Pack> at = x;
    const auto log_pdf = log_function<Family, NESTIM_LOG_PDF>(variable<0>(x), parameters...);
    const Pack log_cdf = value_of(log_function<Family, NESTIM_LOG_CDF>(at, parameters...));
    const Pack log_sf = log1mexp(log_cdf);
    const Pack excess = log_cdf - log_sf - target;
    // A cdf that is NaN has overflowed, far out on one side of the centre.
    const Mask above = excess > 0.0 || (!(excess <= 0.0) && x > centre);
    high = select(above, x, high);
    low = select(above, low, x);

    const Pack stretch = is_positive ? x : 1.0;
    const Pack slope = stretch * exp(value_of(log_pdf) - log_cdf - log_sf);
    const Pack bend = (is_positive ? 1.0 : 0.0) + stretch * stored(part<1>(log_pdf)) +
                      slope * (2.0 * exp(log_cdf) - 1.0);
    const Pack move = -excess / max(0.5 * slope, slope - 0.5 * excess * bend);
    Pack next = is_positive ? x * exp(move) : x + move;
    const Mask arrived = abs(excess) < 4e-6;  // the error left is about the cube of this
    const Mask useful = arrived || (next > low && next < high);
    if (const Mask halve = step >= patience && step % 2 == 0 ? !arrived : !useful; any(halve)) {
      next = select(halve, each_lane(middle_double, low, high), next);
    }
    x = select(done, x, next);
    done = done || arrived || next == low || next == high;
  }
  return x;
}

template <class Family>
NESTIM_INLINE Pack own_quantile(Pack p, const auto&... parameters) {
  if constexpr (Members<Family>::quantile) {
    return value_of(Family::quantile(Constant<Pack>(p), parameters...));
  } else {
    return invert_cdf<Family>(p, parameters...);
  }
}

template <class Family, std::uint32_t packed>
[[gnu::flatten, gnu::noinline]] void quantile_loop(const nestim_block& block, double* quantiles) {
  using Unshifted = Form<Family, false>;
  const BlockParameters<Unshifted, packed> parameters(block);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const Pack p = load_row(block.x, row, block.rows);
    const Pack x = Unshifted::with_own(parameters.template at<false>(row), [&](const auto&... own) {
      return own_quantile<Family>(p, own...);
    });
    store(quantiles + row, block.rows - row, x);
  }
}

template <class Form>
nestim_status quantile(const nestim_block* block, double* quantiles) noexcept {
  using Family = typename Form::Family;
  if (block->rows == 0) return NESTIM_OK;
  if (!Form::allows(*block)) return NESTIM_INFEASIBLE;
  constexpr std::uint32_t every_own = every_parameter<Form> >> Form::first_own;
  nestim_block own = *block;
  own.parameters += Form::first_own;
  own.varying >>= Form::first_own;
  (own.varying == 0 ? quantile_loop<Family, 0> : quantile_loop<Family, every_own>)(own, quantiles);
  if constexpr (Form::shifted) {
    const double* shift = block->parameters[0];
    const std::size_t rows = block->rows;
    const bool varies = (block->varying & 1U) != 0;
    for (std::size_t row = 0; row < rows; row += lanes) {
      const Pack by = varies ? load_row(shift, row, rows) : Pack(*shift);
      store(quantiles + row, rows - row, load_row(quantiles, row, rows) + by);
    }
  }
  return NESTIM_OK;
}

}  // namespace nestim::detail
