#pragma once

#include <nestim/report/pictures/layers.hpp>

#include "values.hpp"

namespace nestim::python {

// As dicts, with the members' names.
nb::list dicts_of(std::vector<Picture> pictures);

}  // namespace nestim::python
