// Rows of data as symbols.
#pragma once

#include <functional>
#include <span>

#include <nestim/report/pictures/figure.hpp>
#include <nestim/result/regression.hpp>

namespace nestim {

// Where a value `y` of the dot with this index stands in the plot.
using DotPlace = std::function<Xy(const Dot& dot, std::size_t index, double y)>;

// A censored row stands at its known end and points to the other, or is a stroke between both.
// A symbol's area grows with the row's count. `label` is that of the exact values.
void add_dots(Plot& plot, std::span<const Dot> dots, Pen pen, const std::string& label,
              const DotPlace& place);

// What a caption should say of a regression's dots; or nothing.
std::string remarks_on_dots(const Regression& regression);

}  // namespace nestim
