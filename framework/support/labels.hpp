// Whether a label in the data is the one that a plan names.
#pragma once

#include <string_view>

#include <nestim/support/names.hpp>

namespace nestim {

// NaN unless the whole label is a number.
double number_in(std::string_view label);

enum class Spelling {
  // Where a text picks among many labels, of which `A` and `a`, or `1` and `01`, may be two.
  exact,
  // Where there are only two, as for an event: letter case and a number's form do not count.
  any
};

inline bool same_label(std::string_view a, std::string_view b, Spelling spelling) {
  if (spelling == Spelling::exact) return a == b;
  return equal_ignoring_case(a, b) || number_in(a) == number_in(b);
}

}  // namespace nestim
