// The words that plugins and the framework share for the ends of a support.
#pragma once

#include <nestim/abi/nestim.h>

namespace nestim {

enum class Side { lower = NESTIM_LOWER, upper = NESTIM_UPPER };

// The density at an end of the support.
enum class Contact {
  zero = NESTIM_CONTACT_ZERO,
  finite = NESTIM_CONTACT_FINITE,
  pole = NESTIM_CONTACT_POLE
};

}  // namespace nestim
