#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/cli/check/claims.hpp>

namespace nestim::check {

double Specimen::log_likelihood(const Values& parameters) const {
  const Values logs = family.logs(NESTIM_LOG_PDF, x, parameters);
  return std::accumulate(logs.begin(), logs.end(), 0.0);
}

Member::Member(Family of, Values at, double slack_factor)
    : family(std::move(of)),
      parameters(std::move(at)),
      slack(slack_factor),
      integral(family, parameters),
      ruler(family.ruler(parameters)) {}

Specimen Member::specimen(std::size_t count) const {
  const Values x = integral.quantiles(even_shares(count));
  if (family->choice_count == 0 || family.is_joint()) return {family, x};
  // Each row takes the choice that is furthest behind its expected count.
  std::vector<Values> data(count, family.data());
  Values owed(family->choice_count);
  for (std::size_t row = 0; row < count; ++row) {
    const double whole = log_at(NESTIM_LOG_PDF, x[row]);
    for (double choice = 0; double& each : owed)
      each +=
          std::exp(family.with_choice(choice++).log_at(NESTIM_LOG_PDF, x[row], parameters) - whole);
    const auto next = std::ranges::max_element(owed);
    --*next;
    data[row][0] = static_cast<double>(next - owed.begin());
  }
  return {family.with_data(data), x};
}

Member Member::with_choice(std::uint32_t choice) const {
  return {family.with_choice(choice), parameters, slack};
}

Values Member::nudged(const Values& shares) const {
  constexpr double small_step = 0.1;  // in units: it leaves parameters in their order
  Values result = parameters;
  for (std::size_t k = 0; k < result.size(); ++k)
    result[k] -= small_step * shares[k] * ruler.units[k];
  return result;
}

double Member::spread() const {
  const Values middle = integral.quantiles({0.2, 0.8});
  return middle[1] > middle[0] ? middle[1] - middle[0] : 1;
}

std::string call_in_words(std::uint32_t function, double x) {
  return fmt::format("for {} at x = {:.9g}", function_names[function], x);
}

}  // namespace nestim::check
