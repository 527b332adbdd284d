// nestim_distribution.quantile: a family's own, or its cdf inverted.
#pragma once

#include <array>
#include <cstdint>

#include <nestim/sdk/inversion.hpp>
#include <nestim/sdk/rows.hpp>

namespace nestim::detail {

// Whether the family's formula is its cdf at every x, and so can be inverted within a loop.
template <class Family>
inline constexpr bool inverts_formula =
    Members<Family>::cdf && !is_restricted<Form<Family, false>> &&
    Form<Family, false>::choice_count == 0;

// Otherwise the plugin knows nothing that the host, which also inverts a cdf, does not.
template <class Family>
inline constexpr bool has_quantile = Members<Family>::quantile || inverts_formula<Family> ||
                                     (Members<Family>::rough_quantile && has_cdf<Family>);

// A value in the body of the distribution, as far as the parameters' roles tell.
template <class Family>
Pack centre_of(const auto&... arguments) {
  constexpr bool is_positive = Family::support == Support::positive;
  const std::array values{Pack(value_of(arguments))...};
  Pack centre = is_positive ? 1.0 : 0.0;
  for (std::size_t k = 0; k < Family::parameters.size(); ++k)
    if (Family::parameters[k].role == central_role(is_positive)) centre = values[k];
  return centre;
}

// The quantile, or else where its search through `rows` starts.
template <class Family>
Pack quantile_from_formulas(const Family& family, Pack p, const auto&... arguments) {
  if constexpr (Members<Family>::quantile) {
    return value_of(family.quantile(Constant<Pack>(p), arguments...));
  } else {
    const Pack centre = centre_of<Family>(arguments...);
    Pack start = centre;
    if constexpr (Members<Family>::rough_quantile)
      start = value_of(family.rough_quantile(Constant<Pack>(p), arguments...));
    if constexpr (inverts_formula<Family>) {
      return invert_cdf<Family::support == Support::positive>(p, start, centre, [&](Pack x) {
        const auto log_pdf = log_function<NESTIM_LOG_PDF>(family, variable<0>(x), arguments...);
        const auto log_cdf = log_function<NESTIM_LOG_CDF>(family, Constant<Pack>(x), arguments...);
        return CdfPoint{value_of(log_cdf), value_of(log_pdf), stored(part<1>(log_pdf))};
      });
    }
    return start;
  }
}

template <class Family, std::uint32_t packed>
[[gnu::flatten, gnu::noinline]] void quantile_loop(const Family& family, const nestim_block& block,
                                                   double* quantiles) {
  using Unshifted = Form<Family, false>;
  const BlockParameters<Unshifted, packed> parameters(block);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const Pack p = load_row(block.x, row, block.rows);
    const Pack x = Unshifted::with_arguments(
        parameters.template at<false>(row),
        [&](const auto&... own) { return quantile_from_formulas(family, p, own...); });
    store(quantiles + row, block.rows - row, x);
  }
}

// What every table has: the family's parameters, support, data and rows.
template <class Form>
constexpr nestim_distribution table_of_rows() {
  using Family = typename Form::Family;
  nestim_distribution table{.size = sizeof(nestim_distribution),
                            .parameter_count = Form::count,
                            .parameter_size = sizeof(nestim_parameter),
                            .parameters = Form::parameters.data(),
                            .ends = {end_of<Form, Side::lower>(), end_of<Form, Side::upper>()},
                            .rows = rows<Form>,
                            .data_count = Form::data_count,
                            .choice_count = Form::choice_count};
  if constexpr (has_cdf<Family>) table.flags |= NESTIM_HAS_CDF;
  if constexpr (has_numerical_cdf<Family>) table.flags |= NESTIM_NUMERICAL_CDF;
  if constexpr (Form::is_discrete) table.flags |= NESTIM_DISCRETE;
  // This makes a family a prior, which is continuous and has no data.
  if constexpr (Members<Family>::log_pdf_in_x && !Form::is_discrete && Form::data_count == 0)
    table.log_pdf_in_x = log_pdf_in_x<Form>;
  return table;
}

template <class Family>
nestim_status unshifted_quantiles(void* context, const nestim_block& block, double* quantiles) {
  using Unshifted = Form<Family, false>;
  const auto loop = block.varying == 0 ? quantile_loop<Family, 0>
                                       : quantile_loop<Family, every_parameter<Unshifted>>;
  if constexpr (Members<Family>::quantile || inverts_formula<Family>) {
    loop(family_of<Family>(context), block, quantiles);
    return NESTIM_OK;
  } else {
    nestim_distribution table = table_of_rows<Unshifted>();
    table.context = context;
    std::array<double, column_count(Unshifted::count, 2) * block_rows> columns;
    return TableInverter(table, columns.data())
        .invert(block, quantiles, [&](const nestim_block& rows, double* starts) {
          loop(family_of<Family>(context), rows, starts);
        });
  }
}

template <class Form>
nestim_status quantile(void* context, const nestim_block* block, double* quantiles) noexcept {
  using Family = typename Form::Family;
  if (block->rows == 0) return NESTIM_OK;
  if (!is_feasible<Form>(family_of<Family>(context), *block)) return NESTIM_INFEASIBLE;
  nestim_block own = *block;
  own.parameters += Form::first_own;
  own.varying >>= Form::first_own;
  const nestim_status status = unshifted_quantiles<Family>(context, own, quantiles);
  if constexpr (Form::shifted) {
    const double* shift = block->parameters[0];
    const std::size_t rows = block->rows;
    const bool varies = (block->varying & 1U) != 0;
    for (std::size_t row = 0; row < rows; row += lanes) {
      const Pack by = varies ? load_row(shift, row, rows) : Pack(*shift);
      store(quantiles + row, rows - row, load_row(quantiles, row, rows) + by);
    }
  }
  return status;
}

}  // namespace nestim::detail
