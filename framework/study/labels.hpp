#pragma once

#include <string>
#include <vector>

#include <nestim/data/table.hpp>

namespace nestim {

// A column for Table::add, from one text for each row. An empty text is a missing value.
Factor labels_from(const std::vector<std::string>& texts);

}  // namespace nestim
