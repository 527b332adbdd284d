// Rows are read a batch at a time, and within it column by column: short loops that do one thing
// take half the instructions of one loop that does everything.
#pragma once

#include <array>

#include <nestim/formula/filter.hpp>

namespace nestim {

inline constexpr std::size_t batch_rows = Filter::most_rows;

template <class Value>
using Batch = std::array<Value, batch_rows>;

}  // namespace nestim
