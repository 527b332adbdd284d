#include <cmath>
#include <map>
#include <utility>

#include <nestim/result/comparison.hpp>

namespace nestim {

std::vector<double> ratios_to_least(std::span<const Run> runs,
                                    const std::function<double(const Run&)>& measure) {
  std::map<std::pair<std::size_t, std::size_t>, double> least;
  const auto least_for = [&](const Run& run) -> double& {
    return least.try_emplace({run.problem, run.start}, infinity).first->second;
  };
  for (const Run& run : runs) least_for(run) = std::fmin(least_for(run), measure(run));
  std::vector<double> ratios(runs.size());
  std::ranges::transform(runs, ratios.begin(),
                         [&](const Run& run) { return measure(run) / least_for(run); });
  return ratios;
}

}  // namespace nestim
