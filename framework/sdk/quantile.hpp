// nestim_distribution.quantile: a family's own, or its cdf inverted.
#pragma once

#include <cstdint>

#include <nestim/sdk/ends.hpp>
#include <nestim/sdk/inversion.hpp>

namespace nestim::detail {

// A value in the body of the distribution, as far as the parameters' roles tell.
template <class Family>
Pack centre_of(const auto&... parameters) {
  constexpr bool is_positive = Family::support == Support::positive;
  Pack centre = is_positive ? 1.0 : 0.0;
  std::size_t k = 0;
  for (const Pack value : {Pack(value_of(parameters))...}) {
    const std::uint32_t role = Family::parameters[k++].role;
    if (role == central_role(is_positive)) centre = value;
  }
  return centre;
}

template <class Family>
Pack own_quantile(Pack p, const auto&... parameters) {
  if constexpr (Members<Family>::quantile) {
    return value_of(Family::quantile(Constant<Pack>(p), parameters...));
  } else {
    const Pack centre = centre_of<Family>(parameters...);
    Pack start = centre;
    if constexpr (Members<Family>::rough_quantile) {
      start = value_of(Family::rough_quantile(Constant<Pack>(p), parameters...));
    }
    return invert_cdf<Family::support == Support::positive>(p, start, centre, [&](Pack x) {
      const auto log_pdf = log_function<Family, NESTIM_LOG_PDF>(variable<0>(x), parameters...);
      const auto log_cdf = log_function<Family, NESTIM_LOG_CDF>(Constant<Pack>(x), parameters...);
      return CdfPoint{value_of(log_cdf), value_of(log_pdf), stored(part<1>(log_pdf))};
    });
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
nestim_status quantile(void* /*context*/, const nestim_block* block, double* quantiles) noexcept {
  using Family = typename Form::Family;
  if (block->rows == 0) return NESTIM_OK;
  if (!is_feasible<Form>(*block)) return NESTIM_INFEASIBLE;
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
