#pragma once

#include <nestim/registry/distribution.hpp>

namespace nestim {

// The family of a typed density. It has no response, and its one parameter is each row's
// log-likelihood: the formula is then a curve like any other.
Distribution typed_density();

}  // namespace nestim
