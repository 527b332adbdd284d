// A problem of NIST's Statistical Reference Datasets for nonlinear regression.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace nestim::benchmark {

struct NistProblem {
  std::string name;
  std::array<std::vector<double>, 2> starts;
  std::vector<double> certified;
  double certified_rss = 0;
  std::vector<double> y, x, x2;  // the last is empty unless there are two predictors
};

// From one of NIST's original .dat files.
NistProblem read_nist_file(const std::filesystem::path& file);

}  // namespace nestim::benchmark
