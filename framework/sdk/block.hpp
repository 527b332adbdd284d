// Reading a block's parameters as jets, and writing jets as the ABI's columns.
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

// A block's parameters and data. Parameters in `packed` are read as packs, whether they vary or
// not. The others must not vary, and are copied so that the compiler can see that they do not.
template <class Form, std::uint32_t packed>
class BlockParameters {
 public:
  NESTIM_INLINE explicit BlockParameters(const nestim_block& block) : block_(block) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Form::count; ++k) first_[k] = *block.parameters[k];
    if constexpr (Form::data_count > 0) std::copy_n(block.data, Form::data_count, data_.begin());
  }

  // The function from Index<k> to parameter k as a jet, at the pack of rows from `row`.
  template <bool derivatives>
  NESTIM_INLINE auto at(std::size_t row) const {
    return [this, row](auto k) NESTIM_INLINE_LAMBDA {
      if constexpr (k >= Form::count) {
        return Constant<Pack>(load_row(data_[k - Form::count], row, block_.rows));
      } else if constexpr ((packed >> k & 1U) == 0) {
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
  std::array<const double*, Form::data_count> data_;
};

// The function from k to one row's parameter k, and after the last of those to its data columns.
template <class Form>
auto arguments_at(const nestim_block& block, std::size_t row) {
  return [&block, row](std::size_t k) {
    if (k >= Form::count) return block.data[k - Form::count][row];
    return block.parameters[k][(block.varying >> k & 1U) * row];
  };
}

// Sets of parameters to read as packs.
template <class Form>
inline constexpr std::uint32_t every_parameter = (1U << Form::count) - 1;

// Stores a pack of rows from `row`.
template <std::size_t count, bool derivatives>
NESTIM_INLINE void store_columns(const auto& jet, double* columns, std::size_t row) {
  each_column<count, derivatives>(jet, [&](std::size_t column, Pack part) NESTIM_INLINE_LAMBDA {
    store(columns + column * block_rows + row, part);
  });
}

}  // namespace nestim::detail
