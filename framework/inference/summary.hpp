// The estimates of many groups, summarized as a sample of their own.
#pragma once

#include <string>
#include <vector>

#include <nestim/result/fit.hpp>

namespace nestim {

struct TermOverGroups {
  std::string name;
  bool is_derived = false;
  std::size_t groups = 0;  // that have an optimum, and an estimate of this term
  double mean = not_a_number;
  double lower = not_a_number, upper = not_a_number;  // Student's interval of the mean
  double sd = not_a_number, median = not_a_number;
};

struct SummaryOverGroups {
  std::string model, strategy;
  std::size_t groups = 0, without_optimum = 0;
  std::vector<TermOverGroups> terms;  // all but those that are fixed
};

// One for each model and strategy; none without `by`.
std::vector<SummaryOverGroups> summarize_groups(const Fits& fits);

}  // namespace nestim
