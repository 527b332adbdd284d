// The columns that are made from those that were read: computed ones, indicators of a label, and
// factors of several columns.
#pragma once

#include <nestim/model/problem/columns.hpp>

namespace nestim {

// The source's own columns, from which all that are used can be made.
Selection ingredients_of(const Columns& columns);

// Adds those that are used, and that the table lacks. Throws an Error for a label that no row has,
// or a value that is infinite.
void add_made_columns(Extract& rows, const Columns& columns);

}  // namespace nestim
