// The estimates of many groups, summarized as a sample of their own.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <nestim/result/fit.hpp>
#include <nestim/support/text_map.hpp>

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

// Keeps the estimates alone, so that the fits can come in parts.
class GroupSummarizer {
 public:
  void add(const Fits& part);
  // One for each model and strategy; none without `by`.
  std::vector<SummaryOverGroups> finish(double level);

 private:
  struct Tally {
    void add(const Fit& fit);

    SummaryOverGroups summary;
    std::vector<std::vector<double>> values{};  // of each term
    TextMap<std::size_t> numbers{};             // of the terms
  };

  std::vector<Tally> tallies_;
  std::map<std::tuple<std::string, std::string>, std::size_t, std::less<>> numbers_;
};

std::vector<SummaryOverGroups> summarize_groups(const Fits& fits);

}  // namespace nestim
