#pragma once

#include <string_view>

namespace nestim {

// Of the library that is running, such as "0.1.0".
std::string_view version();

}  // namespace nestim
