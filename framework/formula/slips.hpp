// What to tell someone who writes a formula as another language would have it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace nestim {

enum class Dialect { arithmetic, model, condition };

// Empty if there is no advice.
std::string_view remedy_for_sign(std::string_view sign, Dialect dialect, bool is_in_brackets);

std::string remedy_for_function(std::string_view name, std::span<const std::string> known);

}  // namespace nestim
