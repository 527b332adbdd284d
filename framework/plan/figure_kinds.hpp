// The names that `show` of [figures] takes.
#pragma once

#include <array>
#include <string_view>

namespace nestim {

// Stands for the figures that suit the model.
inline constexpr std::string_view usual_figures = "usual";

inline constexpr auto figure_kinds = std::to_array<std::string_view>(
    {usual_figures, "curve", "expected", "residuals", "distribution", "profiles", "contours",
     "groups", "paper", "life-stress", "survival", "hazard", "return-levels", "conditions",
     "choices", "quantiles", "components", "effects"});

}  // namespace nestim
