// Seeded samples that span what users bring: sizes from 5 to 1000, extreme shapes, any units and
// offsets, rounding, censoring, and data from another family than the one that is fitted.
#pragma once

#include <string>
#include <vector>

namespace nestim::reliability {

struct Case {
  std::string plan;  // without a data file
  std::string description;
  std::vector<double> x, event;
};

std::vector<std::string> families();
Case draw_case(const std::string& family, int seed);

}  // namespace nestim::reliability
