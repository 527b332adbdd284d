// A plugin's options, from what a user has typed.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <nestim/abi/nestim.h>

namespace nestim {

using TypedOption = std::pair<std::string, std::variant<double, std::string>>;

// One value for each declared option. Throws an Error at `place`.
std::vector<double> option_values(std::string_view plugin, std::span<const TypedOption> typed,
                                  std::span<const nestim_option> declared, std::string_view place);

}  // namespace nestim
