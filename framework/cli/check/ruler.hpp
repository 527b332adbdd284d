// Comparing columns of derivatives with each other, and with differences.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/cli/check/checklist.hpp>

namespace nestim::check {

using Values = std::vector<double>;
// The columns of order 2 at a point; empty where there are none.
using Columns = std::function<Values(const Values&)>;

// Adds `weight` times `row` to `totals`, which may start empty.
void add(Values& totals, double weight, const Values& row);
// The same numbers in (0, 1) for the same seed.
Values draws(std::size_t count, unsigned seed);
// The middles of `count` equal parts of (0, 1). Their quantiles are a sample without noise.
Values even_shares(std::size_t count);

// The largest difference between columns, over the largest column or else `least`. `units` are the
// changes in each variable that count as large, and columns are measured in them.
struct Gap {
  double size = 0;
  std::size_t column = 0;
};
Gap gap_between(const Values& found, const Values& expected, const Values& units,
                double least = 1e-290);

// Its comparisons throw if the columns differ, and name the worst.
struct Ruler {
  std::vector<std::string> variables;
  Values units;
  double least = 1e-290;
  double step = 1e-5;  // of differences, in units

  void expect_close(const Values& found, const Values& expected, double tolerance,
                    std::string_view where) const;
  // Holds each derivative to a difference of the one before. False where differences say nothing,
  // as beside a kink or an end of the support.
  bool expect_derivatives(const Columns& columns, const Values& point, double tolerance,
                          std::string_view where) const;
  // "scale = 2, shape = 3"
  std::string in_words(const Values& point) const;
};

}  // namespace nestim::check
