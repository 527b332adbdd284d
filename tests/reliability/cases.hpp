// Seeded samples that span what users bring: sizes from 5 to 1000, extreme shapes, any units and
// offsets, and data from another family than the one that is fitted. A condition says how they were
// recorded, or what the plan asks of them.
#pragma once

#include "case.hpp"
#include "families.hpp"

namespace nestim::reliability {

std::vector<std::string> conditions();
// Some conditions need a shift.
bool suits(const std::string& condition, const Family& family);
// A formula is a + b*z, or the exponential of that for a scale.
Case draw_case(const Family& family, const std::string& condition, int seed);

}  // namespace nestim::reliability
