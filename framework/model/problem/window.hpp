#pragma once

#include <cmath>

#include <nestim/model/problem/problem.hpp>
#include <nestim/model/problem/sample.hpp>

namespace nestim {

// The values that a row could have been recorded with. For whole numbers its ends lie between two.
inline Interval window_of(const Problem& problem, const Sample& sample, std::size_t row) {
  const Interval window = problem.has_row_windows
                              ? Interval{sample.window_lower[row], sample.window_upper[row]}
                              : problem.window;
  if (!problem.distribution.is_discrete()) return window;
  return {std::ceil(window.lower) - 0.5, std::floor(window.upper) + 0.5};
}

}  // namespace nestim
