#pragma once

#include <string>

#include <nestim/plan/plan.hpp>

namespace nestim {

// TOML that reads back as the same plan. The data's path is absolute, so it can be saved anywhere.
std::string to_toml(const Plan& plan);

}  // namespace nestim
