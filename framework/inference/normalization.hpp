// Whether a typed density in a single column can be a density at all.
#pragma once

#include <string>

#include <nestim/model/model.hpp>

namespace nestim {

// A warning, in whole sentences, where no support could make the formula at `theta` add up to 1,
// either as a density or as the masses of whole numbers. Otherwise empty.
std::string doubt_about_density(const Model& model, const Vector& theta);

}  // namespace nestim
