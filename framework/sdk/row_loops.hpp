// The loops that evaluate a family's own formulas over rows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <nestim/sdk/ends.hpp>

namespace nestim::detail {

template <class Form>
inline constexpr std::uint32_t all_but_shapes = [] {
  std::uint32_t set = 1U << Form::first_own;
  for (std::size_t k = 0; k < Form::count; ++k) {
    if (Form::parameters[k].role != NESTIM_SHAPE) set |= 1U << k;
  }
  return set;
}();

// Most densities of positive values start with log(x), so that is taken in a loop of its own: the
// processor overlaps the rounds of two short loops far better than those of one long loop. The
// compiler drops what a family does not use. False if a row is below the support.
template <class Form>
NESTIM_INLINE bool take_logs(const nestim_block& block, const auto& parameters, auto& logs) {
  Pack least = infinity;
  if constexpr (Form::is_positive) {
    for (std::size_t row = 0; row < block.rows; row += lanes) {
      const Pack x = value_of(
          Form::less_shift(load_row(block.x, row, block.rows), parameters.template at<false>(row)));
      least = min(least, x);
      logs[row / lanes] = log(x);
    }
  }
  return all(least > positive_floor<Form>);
}

// Unless `supported`, lanes below the support are given a harmless value.
template <class Form, std::uint32_t function>
auto evaluate_pack(const auto& family, Pack values, const Pack* logarithm, bool supported,
                   auto parameter) {
  if constexpr (Form::is_discrete) values = floor(values);
  if constexpr (Form::Family::support == Support::counts) values = max(values, 0.0);
  const auto x = Form::less_shift(Constant<Pack>(values), parameter);
  return Form::with_arguments(parameter, [&](const auto&... own) {
    if constexpr (Form::is_positive) {
      WithLog<slots_of<std::remove_const_t<decltype(x)>>> variate{x, *logarithm};
      if (!supported) [[unlikely]] {
        variate.parts[0] = select(x > positive_floor<Form>, value_of(x), 1.0);
        variate.logarithm = select(x > positive_floor<Form>, *logarithm, 0.0);
      }
      return log_function<function>(family, variate, own...);
    } else {
      return log_function<function>(family, x, own...);
    }
  });
}

// False if a row is below the support, or is impossible.
template <class Form, std::uint32_t function, bool derivatives, std::uint32_t packed>
[[gnu::flatten, gnu::noinline]] bool rows_loop(const typename Form::Family& family,
                                               const nestim_block& given, double* columns) {
  const nestim_block block = given;  // which the stores cannot alias
  const BlockParameters<Form, packed> parameters(block);
  std::array<Pack, block_rows / lanes> logs;
  const bool supported = take_logs<Form>(block, parameters, logs);
  Pack least = 0.0;
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto term = evaluate_pack<Form, function>(family, load_row(block.x, row, block.rows),
                                                    &logs[row / lanes], supported,
                                                    parameters.template at<derivatives>(row));
    store_columns<Form::count, derivatives>(term, columns, row);
    least = min(least, value_of(term));
  }
  return supported && all(least > -infinity);
}

// Each loop costs compile time, so there are few: one for any block, and one for the usual block,
// which is a regression for the density and the cells of one distribution for the tails. The
// density has a third, which keeps the special functions of constant shapes out of the loop.
template <class Form, std::uint32_t function>
void function_rows(const typename Form::Family& family, const nestim_block& block,
                   std::uint32_t order, double* columns) {
  constexpr std::uint32_t usual = function == NESTIM_LOG_PDF ? 1U << Form::first_own : 0U;
  auto* loop = rows_loop<Form, function, true, every_parameter<Form>>;
  if constexpr (function == NESTIM_LOG_PDF) {
    constexpr std::uint32_t packed = all_but_shapes<Form>;
    if ((block.varying & ~packed) == 0) loop = rows_loop<Form, function, true, packed>;
  }
  if ((block.varying & ~usual) == 0) {
    loop = order == 0 ? rows_loop<Form, function, false, usual>
                      : rows_loop<Form, function, true, usual>;
  }
  if (!loop(family, block, columns) || is_restricted<Form>)
    fill_outside_support<Form>(family, block, function, column_count(Form::count, order), columns);
}

template <class Form>
[[gnu::flatten, gnu::noinline]] void in_x_loop(const auto& family, const nestim_block& block,
                                               double* columns) {
  const BlockParameters<Form, every_parameter<Form>> parameters(block);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto parameter = parameters.template at<false>(row);
    Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
    if constexpr (Form::is_positive) x = select(x > positive_floor<Form>, x, 1.0);
    const auto term = Form::with_arguments(parameter, [&](const auto&... own) {
      return log_function<NESTIM_LOG_PDF>(family, variable<0>(x), own...);
    });
    store_columns<1, true>(term, columns, row);
  }
}

template <class Form>
nestim_status log_pdf_in_x(void* context, const nestim_block* block, double* columns) noexcept {
  if (block->rows > block_rows) return NESTIM_UNSUPPORTED;
  if (block->rows == 0) return NESTIM_OK;
  const auto& family = family_of<typename Form::Family>(context);
  if (!is_feasible<Form>(family, *block)) return NESTIM_INFEASIBLE;
  in_x_loop<Form>(family, *block, columns);
  fill_outside_support<Form>(family, *block, NESTIM_LOG_PDF, column_count(1, 2), columns);
  return NESTIM_OK;
}

// Adds at most chunk_rows rows to the totals. False if one is below the support.
template <class Form, bool derivatives>
[[gnu::flatten, gnu::noinline]] bool sum_loop(const typename Form::Family& family,
                                              const nestim_block& block, double* totals) {
  constexpr std::size_t count = column_count(Form::count, derivatives ? 2 : 0);
  const BlockParameters<Form, 0> parameters(block);
  std::array<Pack, chunk_rows / lanes> logs;
  if (!take_logs<Form>(block, parameters, logs)) return false;
  const std::size_t unweighted = block.weights == nullptr ? block.rows / lanes * lanes : 0;
  std::array<Pack, count> sums{};
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto term = evaluate_pack<Form, NESTIM_LOG_PDF>(
        family, load_row(block.x, row, block.rows), &logs[row / lanes], true,
        parameters.template at<derivatives>(row));
    const auto add = [&](Pack weight) NESTIM_INLINE_LAMBDA {
      each_column<Form::count, derivatives>(
          term, [&](std::size_t column, Pack part)
                    NESTIM_INLINE_LAMBDA { sums[column] += weight * part; });
    };
    if (row < unweighted) [[likely]] {
      add(1.0);
    } else {
      add(load_weights(block.weights, row, block.rows));
    }
  }
#pragma GCC unroll 64
  for (std::size_t column = 0; column < count; ++column) totals[column] += sum_lanes(sums[column]);
  return true;
}

template <class Form>
nestim_status sum(void* context, const nestim_block* block, std::uint32_t order,
                  double* totals) noexcept {
  if (block->varying != 0) return NESTIM_UNSUPPORTED;
  if (!Form::allows(*block)) return NESTIM_INFEASIBLE;
  const auto& family = family_of<typename Form::Family>(context);
  if constexpr (is_restricted<Form>) {
    if (!is_inside_support<Form>(family, *block)) return NESTIM_INFEASIBLE;
  }
  std::fill_n(totals, column_count(Form::count, 2), 0.0);
  const auto loop = order == 0 ? sum_loop<Form, false> : sum_loop<Form, true>;
  for (std::size_t first = 0; first < block->rows; first += chunk_rows) {
    std::array<const double*, Form::data_count> data;
    for (std::size_t k = 0; k != data.size(); ++k) data[k] = block->data[k] + first;
    const nestim_block chunk{
        .rows = std::min(block->rows - first, chunk_rows),
        .x = block->x + first,
        .weights = block->weights == nullptr ? nullptr : block->weights + first,
        .parameters = block->parameters,
        .data = data.data()};
    if (!loop(family, chunk, totals)) return NESTIM_INFEASIBLE;
  }
  return std::isfinite(totals[0]) ? NESTIM_OK : NESTIM_INFEASIBLE;
}

}  // namespace nestim::detail
