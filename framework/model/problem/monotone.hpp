// Censoring and truncation say on which side of a limit a value lies. A transformation of the
// response keeps that true only if it is monotone.
#pragma once

#include <span>
#include <string_view>

#include <nestim/formula/formula.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

// Whether the formula, of one symbol, falls over the values that rows with these ends may have,
// within the window of truncation. If it neither rises nor falls throughout, throws an Error at
// `place`. The test is numerical, at up to a few hundred points.
bool falls_throughout(const Formula& formula, std::span<const double> lower,
                      std::span<const double> upper, Interval window, std::string_view place);

}  // namespace nestim
