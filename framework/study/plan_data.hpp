// A plan's data file, as every study meets it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nestim/model/problem/dataset.hpp>

namespace nestim {

// Throws an Error if the plan names none.
std::unique_ptr<Source> open_data(const Plan& plan);

// The reader's notes, and the rows left out for a missing value: for results that do not count
// those themselves.
std::vector<std::string> notes_on_rows(const Dataset& dataset);

}  // namespace nestim
