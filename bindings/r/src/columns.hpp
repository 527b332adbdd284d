// A data frame, or a list of columns, as the library reads it.
#pragma once

#include <string>

#include <nestim/data/data.hpp>

#include "guard.hpp"

namespace nestim::r {

// NULL gives no data. Doubles are not copied, so `frame` must outlive whatever is made of them.
Data data_from(SEXP frame, std::string source = "data");

}  // namespace nestim::r
