// Whether a label in the data is the one that a plan names.
#pragma once

#include <algorithm>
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
  // Labels are short, and a call of memcmp would cost more than their letters.
  if (spelling == Spelling::exact)
    return a.size() == b.size() && std::ranges::mismatch(a, b).in1 == a.end();
  return equal_ignoring_case(a, b) || number_in(a) == number_in(b);
}

}  // namespace nestim
