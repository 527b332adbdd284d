// Where things stand in a plot, whoever draws it.
#pragma once

#include <vector>

#include <nestim/report/pictures/scale.hpp>

namespace nestim {

Scale scale_along(const Ruler& ruler, const Plot& plot, double Xy::*coordinate);

// Each bar with a cap at both ends, as lines in the unit square of a plot of `size` pixels.
std::vector<Xy> strokes_of_bars(const Series& bars, const Scale& x, const Scale& y, Xy size);

// Its baseline and its diagonal.
Series guides_of(const Plot& plot, const Scale& x);

}  // namespace nestim
