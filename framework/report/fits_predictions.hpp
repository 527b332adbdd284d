// The derived quantities that have a place in the grid of `at`.
#pragma once

#include <string>
#include <vector>

#include <nestim/report/fits_terms.hpp>

namespace nestim {

// The columns that some prediction depends on, in order of first appearance.
std::vector<std::string> grid_columns(FitRows rows);
// Empty if it does not depend on that column.
std::string_view value_in(const Prediction& place, std::string_view column);

// A table with a row for each, if there are any.
void write_predictions(const Fits& fits, FitRows rows, const Sink& sink);

}  // namespace nestim
