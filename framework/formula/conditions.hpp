// Conditions inside formulas.
#pragma once

#include <cstddef>
#include <string>

#include <nestim/formula/formula.hpp>

namespace nestim {

bool has_condition(const Formula& formula);

// Whether a condition holds the symbol, and the pieces do not meet where it changes: (x > c) jumps
// with c, and (x > c)*(x - c) does not.
bool jumps_with(const Formula& formula, std::size_t symbol);

// A name as a formula must have it: in back-quotes unless it is one word.
std::string as_typed(const std::string& name);

}  // namespace nestim
