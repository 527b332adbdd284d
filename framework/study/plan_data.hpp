// A plan's data file, as every study meets it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nestim/data/data.hpp>
#include <nestim/model/problem/dataset.hpp>

namespace nestim {

// Throws an Error if the plan names none.
std::unique_ptr<Source> open_data(const Plan& plan);
// The same unless there are columns, which must then outlive it.
std::unique_ptr<Source> open_data(const Plan& plan, const Data& data);
void refuse_columns_of_objective(const Plan& plan);

// The reader's notes, and the rows left out for a missing value: for results that do not count
// those themselves.
std::vector<std::string> notes_on_rows(const Dataset& dataset);

}  // namespace nestim
