#pragma once

#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct Xy {
  double x = not_a_number, y = not_a_number;
};

}  // namespace nestim
