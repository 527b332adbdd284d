#include "product.hpp"

#include <ctime>

namespace nestim::reliability {

TimedFit fit_case(const Case& sample, const std::string& more, const FitVisitor& visit) {
  // Plugins are loaded once.
  static const Resources resources{.threads = 1};
  const Plan plan = parse_plan(sample.plan + more);
  Table table;
  for (const auto& [name, values] : sample.columns) table.add(name, values);
  const std::clock_t start = std::clock();
  Fit fit = nestim::fit(plan, std::move(table), resources, visit).fits.at(0);
  return {std::move(fit), static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
}

}  // namespace nestim::reliability
