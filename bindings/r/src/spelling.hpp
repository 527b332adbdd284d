// An R expression in the spelling of nestim's formulas.
#pragma once

#include <string>

#include "guard.hpp"

namespace nestim::r {

struct Spelling {
  std::string place;          // for messages
  bool is_condition = false;  // as of a filter, where R also takes a number
  bool pi_is_name = false;    // of a column or a parameter
};

// Numbers keep every digit. A formula with one side gives that side.
std::string spelt(SEXP expression, const Spelling& spelling);

}  // namespace nestim::r
