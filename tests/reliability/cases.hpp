// Seeded samples that span what users bring: sizes from 5 to 1000, extreme shapes, any units and
// offsets, and data from another family than the one that is fitted. A condition says how they were
// recorded, or what the plan asks of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <nestim/registry/registry.hpp>

namespace nestim::reliability {

struct Case {
  std::string plan;  // without a data file
  std::string description;
  std::map<std::string, std::vector<double>> columns;
};

const Registry& registry();
std::vector<std::string> families();
std::vector<std::string> conditions();
// Some conditions need a shift.
bool suits(const std::string& condition, const std::string& family);
// A formula is a + b*z, or the exponential of that for a scale.
Case draw_case(const std::string& family, const std::string& condition, int seed);

}  // namespace nestim::reliability
