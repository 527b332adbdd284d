// The figures of `fit`.
#pragma once

#include <span>

#include <nestim/report/pictures/figure.hpp>
#include <nestim/report/pictures/titles.hpp>
#include <nestim/result/diagnostics.hpp>

namespace nestim {

// What tells apart the fits of one group.
struct FitKey {
  std::string label;
  Pen pen;
};

// What every figure of a page's data reads.
struct FigureContext {
  const Fits& fits;
  std::span<const FitKey> keys;  // one for each fit of a group
  Titles titles;

  const FitKey& key(std::size_t fit) const { return keys[fit % keys.size()]; }
  // The level of intervals: "95%".
  std::string percent() const;
};

// A figure with no plots has nothing to show.
Figure distribution_figure(const View& view, const FigureContext& context);

Figure chart_figure(const Chart& chart, const FigureContext& context);

Figure profile_figure(const ProfileCurves& curves, const Fits& fits, const FitKey& key);
Figure surface_figure(const ProfileCurves& curves, const FitKey& key);
// The same two for an objective without data.
Figure objective_profile_figure(const ProfileCurves& curves, const Fit& fit, const FitKey& key);
Figure objective_surface_figure(const ProfileCurves& curves, const Fit& fit, const FitKey& key);
// What both kinds of surface share.
Figure relief_figure(const Surface& surface, Relief relief, std::string caption);

// Of one random column of fit number `fit`.
Figure effects_figure(const ColumnEffects& column, std::size_t fit, const FigureContext& context);
// Each term of the fits with one place in their groups, across all groups.
Figure groups_figure(const Fits& fits, std::size_t fits_per_group, std::size_t place,
                     const FitKey& key);

}  // namespace nestim
