#include <algorithm>
#include <cmath>

#include <nestim/cli/check/integral.hpp>

namespace nestim::check {
namespace {

struct Run {
  std::vector<Partition::Part> parts;
  Mass rest;
};

// What lies beyond a long run, if it goes on as a power of its length.
Mass rest_of_power_law(const std::vector<Partition::Part>& parts) {
  const double last = parts.back().mass.value;
  if (last == 0) return {};
  const double power = std::log2(parts[parts.size() / 2].mass.value / last);
  if (!(power > 1)) return {0, 1};
  const double rest = last * static_cast<double>(parts.size()) / (power - 1);
  return {rest, rest};
}

// The whole numbers from `first` in steps of 1 or -1, to `last` or until nothing is left.
Run run_from(const Family& family, const Values& parameters, double first, double step, double last,
             double& nan_at) {
  constexpr std::size_t most_terms = 128 * block_rows;
  Run run;
  double total = 0;
  for (double next = first; step * next <= step * last;) {
    Values x;
    for (; x.size() < block_rows && step * next <= step * last; next += step) x.push_back(next);
    const Values logs = family.logs(NESTIM_LOG_PDF, x, parameters);
    double sum = 0;
    for (std::size_t row = 0; row < x.size(); ++row) {
      if (std::isnan(logs[row]) && std::isnan(nan_at)) nan_at = x[row];
      const double mass = std::isnan(logs[row]) ? 0 : std::exp(logs[row]);
      run.parts.push_back({x[row], {mass, 8 * epsilon * mass}, true});
      sum += mass;
    }
    total += sum;
    if (sum < negligible_mass * total) break;
    if (run.parts.size() == most_terms) {
      run.rest = rest_of_power_law(run.parts);
      break;
    }
  }
  return run;
}

}  // namespace

Partition enumerate(const Family& family, const Values& parameters) {
  const double lower = family.end(Side::lower, parameters)[0];
  const double upper = family.end(Side::upper, parameters)[0];
  const double first =
      family.has(Side::lower, NESTIM_END_CLOSED) ? std::ceil(lower) : std::floor(lower) + 1;
  const double last =
      family.has(Side::upper, NESTIM_END_CLOSED) ? std::floor(upper) : std::ceil(upper) - 1;
  if (!(first <= last)) throw Infeasible("no whole number lies between the ends of the support");

  Partition result;
  const double origin = std::clamp(0.0, first, last);
  const Run down = run_from(family, parameters, origin - 1, -1, first, result.nan_at);
  const Run up = run_from(family, parameters, origin, 1, last, result.nan_at);
  result.parts = {{origin - 1 - static_cast<double>(down.parts.size()), down.rest}};
  result.parts.insert(result.parts.end(), down.parts.rbegin(), down.parts.rend());
  result.parts.insert(result.parts.end(), up.parts.begin(), up.parts.end());
  result.rest = up.rest;
  return result;
}

}  // namespace nestim::check
