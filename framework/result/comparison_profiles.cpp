#include <cmath>

#include <nestim/result/comparison_profiles.hpp>

namespace nestim {
namespace {

// `costs` has one for each run.
CostProfiles shares_within(const Comparison& comparison, const std::vector<double>& costs) {
  std::vector<std::vector<double>> own(comparison.contenders.size());
  for (std::size_t i = 0; i < costs.size(); ++i)
    if (costs[i] > 0 && std::isfinite(costs[i]))
      own[comparison.runs[i].contender].push_back(costs[i]);
  CostProfiles profiles(own.size());
  for (const Standing& standing : comparison.ranking) {
    std::vector<double>& sorted = own[standing.contender];
    std::ranges::sort(sorted);
    for (std::size_t i = 0; i < sorted.size(); ++i)
      if (i + 1 == sorted.size() || sorted[i + 1] > sorted[i])
        profiles[standing.contender].push_back(
            {sorted[i], static_cast<double>(i + 1) / static_cast<double>(standing.runs)});
  }
  return profiles;
}

}  // namespace

CostProfiles performance_profiles(const Comparison& comparison, const CostOfRun& cost) {
  return shares_within(comparison, ratios_to_least(comparison.runs, cost));
}

CostProfiles data_profiles(const Comparison& comparison, const CostOfRun& cost) {
  std::vector<double> gradients(comparison.runs.size());
  std::ranges::transform(comparison.runs, gradients.begin(), [&](const Run& run) {
    return cost(run) / static_cast<double>(comparison.problems[run.problem].parameters + 1);
  });
  return shares_within(comparison, gradients);
}

}  // namespace nestim
