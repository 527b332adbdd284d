// A sample with its plan, in memory or as a pair of files that `nestim fit` can read.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace nestim::reliability {

struct Case {
  std::string plan;  // one dotted key to a line, without a data file
  std::string description;
  std::map<std::string, std::vector<double>> columns;  // NaN for an interval's open end
};

// As FOLDER/NAME.toml, whose first line is the description, and FOLDER/NAME.csv.
void save(const Case& sample, const std::filesystem::path& folder, const std::string& name);
Case load(const std::filesystem::path& plan);

}  // namespace nestim::reliability
