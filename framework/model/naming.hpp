#pragma once

#include <string_view>

#include <nestim/model/layout.hpp>

namespace nestim {

// The coefficient that a plan names, or else their count. a[adeno, 2] will do for a[adeno,2].
std::size_t coefficient_named(const Layout& layout, std::string_view typed);

}  // namespace nestim
