// The figures of a regression, and of counts. One with no plots has nothing to show.
#pragma once

#include <nestim/report/pictures/fit_figures.hpp>

namespace nestim {

// The data with each fit's curves and bands or, without an axis, against the fitted values.
Figure curve_figure(const Regression& regression, const FigureContext& context);
Figure residual_figure(const Regression& regression, const RegressionFit& fit,
                       const FigureContext& context);

// Observed against expected: of proportions, and of the frequencies of counts.
Figure calibration_figure(const Regression& regression, const FigureContext& context);
Figure frequency_figure(std::span<const Frequencies> tables, const FigureContext& context);

// Along the regression's axis, which it must have.
Ruler ruler_along(const Regression& regression, const Titles& titles);

// More levels than this cannot be told apart by their colours.
inline constexpr std::size_t most_levels_overlaid = 7;

}  // namespace nestim
