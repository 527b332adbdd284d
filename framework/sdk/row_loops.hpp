// The loops over rows behind nestim_distribution.rows and .sum.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <nestim/sdk/family.hpp>

namespace nestim::detail {

// Order 1 is served by the loops of order 2.
template <bool derivatives, std::size_t index, class T>
NESTIM_INLINE auto seed(T value) {
  if constexpr (derivatives) {
    return variable<index>(value);
  } else {
    return Constant<T>(value);
  }
}

// Calls write(column, part) for the ABI's columns of a function of `count` variables.
template <std::size_t count, bool derivatives>
NESTIM_INLINE void each_column(const auto& jet, auto write) {
  [&]<std::size_t... column>(std::index_sequence<column...>) NESTIM_INLINE_LAMBDA {
    (write(column, stored(part<(column <= count ? column : column - count + max_variables)>(jet))),
     ...);
  }(std::make_index_sequence<column_count(count, derivatives ? 2 : 0)>{});
}

// A block's parameters. Those in `packed` are read as packs, whether they vary or not. The others
// must not vary, and are copied so that the compiler can see that they do not.
template <class Form, std::uint32_t packed>
class BlockParameters {
 public:
  NESTIM_INLINE explicit BlockParameters(const nestim_block& block) : block_(block) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Form::count; ++k) first_[k] = *block.parameters[k];
  }

  // The function from Index<k> to parameter k as a jet, at the pack of rows from `row`.
  template <bool derivatives>
  NESTIM_INLINE auto at(std::size_t row) const {
    return [this, row](auto k) NESTIM_INLINE_LAMBDA {
      if constexpr ((packed >> k & 1U) == 0) {
        return seed<derivatives, k>(first_[k]);
      } else {
        const bool varies = (block_.varying >> k & 1U) != 0;
        return seed<derivatives, k>(varies ? load_row(block_.parameters[k], row, block_.rows)
                                           : Pack(first_[k]));
      }
    };
  }

 private:
  nestim_block block_;
  std::array<double, Form::count> first_;
};

inline constexpr std::uint32_t every_parameter = ~0U;

// Gives the rows at or below the shift their constant values.
[[gnu::noinline]] inline void fill_below_support(Mask below, std::uint32_t function,
                                                 std::size_t count, double* columns) {
  for (std::size_t column = 0; column < count; ++column) {
    const double value = column == 0 && function != NESTIM_LOG_SF ? -infinity : 0.0;
    double* cells = columns + column * block_rows;
    store(cells, select(below, value, load(cells)));
  }
}

template <class Form, std::uint32_t function, bool derivatives, std::uint32_t packed>
[[gnu::flatten, gnu::noinline]] void rows_loop(const nestim_block block, double* columns) {
  const BlockParameters<Form, packed> parameters(block);
  std::array<Mask, block_rows / lanes> below;
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto parameter = parameters.template at<derivatives>(row);
    auto x = Form::less_shift(Constant<Pack>(load_row(block.x, row, block.rows)), parameter);
    if constexpr (Form::is_positive) {
      below[row / lanes] = x <= 0.0;
      x.parts[0] = select(x <= 0.0, 1.0, value_of(x));
    }
    each_column<Form::count, derivatives>(Form::template evaluate<function>(x, parameter),
                                          [&](std::size_t column, Pack part) NESTIM_INLINE_LAMBDA {
                                            store(columns + column * block_rows + row, part);
                                          });
  }
  if constexpr (Form::is_positive) {
    for (std::size_t row = 0; row < block.rows; row += lanes) {
      if (!any(below[row / lanes])) continue;
      fill_below_support(below[row / lanes], function,
                         column_count(Form::count, derivatives ? 2 : 0), columns + row);
    }
  }
}

// Each loop costs compile time, so a function has two: one for any block, and one for its usual
// block. That is a regression for the density, and the cells of one distribution for the tails.
template <class Form, std::uint32_t function>
nestim_status function_rows(const nestim_block& block, std::uint32_t order, double* columns) {
  constexpr std::uint32_t usual = function == NESTIM_LOG_PDF ? 1U << Form::first_own : 0U;
  if (block.rows == 0) return NESTIM_OK;
  if (!Form::allows(block)) return NESTIM_INFEASIBLE;
  if ((block.varying & ~usual) == 0) {
    (order == 0 ? rows_loop<Form, function, false, usual>
                : rows_loop<Form, function, true, usual>)(block, columns);
  } else {
    rows_loop<Form, function, true, every_parameter>(block, columns);
  }
  return NESTIM_OK;
}

template <class Form>
nestim_status rows(std::uint32_t function, const nestim_block* block, std::uint32_t order,
                   double* columns) noexcept {
  if (block->rows > block_rows) return NESTIM_UNSUPPORTED;
  if (function == NESTIM_LOG_PDF)
    return function_rows<Form, NESTIM_LOG_PDF>(*block, order, columns);
  if constexpr (Members<typename Form::Family>::cdf) {
    if (function == NESTIM_LOG_CDF) {
      return function_rows<Form, NESTIM_LOG_CDF>(*block, order, columns);
    }
    if (function == NESTIM_LOG_SF)
      return function_rows<Form, NESTIM_LOG_SF>(*block, order, columns);
  }
  return NESTIM_UNSUPPORTED;
}

// Adds the rows from `first` to `end` to the totals. False if one is below the support.
template <class Form, bool derivatives>
[[gnu::flatten, gnu::noinline]] bool sum_loop(const nestim_block block, std::size_t first,
                                              std::size_t end, double* totals) {
  constexpr std::size_t count = column_count(Form::count, derivatives ? 2 : 0);
  const BlockParameters<Form, 0> parameters(block);
  const auto parameter = parameters.template at<derivatives>(0);
  std::array<Pack, count> sums{};
  Pack least = infinity;
  for (std::size_t row = first; row < end; row += lanes) {
    const auto x = Form::less_shift(Constant<Pack>(load_row(block.x, row, end)), parameter);
    const Pack weight = load_weights(block.weights, row, end);
    least = min(least, value_of(x));
    each_column<Form::count, derivatives>(
        Form::template evaluate<NESTIM_LOG_PDF>(x, parameter),
        [&](std::size_t column, Pack part) NESTIM_INLINE_LAMBDA { sums[column] += weight * part; });
  }
#pragma GCC unroll 64
  for (std::size_t column = 0; column < count; ++column) totals[column] += sum_lanes(sums[column]);
  return !Form::is_positive || all(least > 0.0);
}

template <class Form>
nestim_status sum(const nestim_block* block, std::uint32_t order, double* totals) noexcept {
  if (block->varying != 0) return NESTIM_UNSUPPORTED;
  if (!Form::allows(*block)) return NESTIM_INFEASIBLE;
  std::fill_n(totals, column_count(Form::count, 2), 0.0);
  const auto loop = order == 0 ? sum_loop<Form, false> : sum_loop<Form, true>;
  for (std::size_t first = 0; first < block->rows; first += chunk_rows) {
    if (!loop(*block, first, std::min(block->rows, first + chunk_rows), totals)) {
      return NESTIM_INFEASIBLE;
    }
  }
  return std::isfinite(totals[0]) ? NESTIM_OK : NESTIM_INFEASIBLE;
}

}  // namespace nestim::detail
