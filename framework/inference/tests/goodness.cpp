#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <nestim/inference/pit.hpp>
#include <nestim/inference/tests/goodness.hpp>

namespace nestim {
namespace {

// A place at which the count of units below it jumps, or begins to rise at another rate.
struct CountChange {
  double at, jump, bend;
};

// The integral of (gap + slope (u - from))^2 / (u (1 - u)).
double weighted_square(double from, double to, double gap, double slope) {
  const double width = to - from;
  const double at_zero = gap - slope * from;
  const double at_one = at_zero + slope;
  return at_zero * at_zero * std::log1p(width / from) +
         at_one * at_one * std::log1p(width / (1 - to)) - slope * slope * width;
}

}  // namespace

bool has_known_errors(const Problem& problem) {
  return std::ranges::any_of(problem.arguments, &Argument::is_known_sigma) && !problem.censored &&
         !problem.random && !problem.is_truncated() && problem.distribution.is_gaussian();
}

double chi_square_of(Solver& solver) {
  Model& model = solver.estimation().model();
  if (LeastSquares* const squares = model.likelihood().least_squares())
    return squares->rss(solver.theta().data());
  const Sample& sample = model.sample();
  double sum = 2 * solver.diagnosis().value;
  for (std::size_t row = 0; row < sample.size(); ++row)
    sum -= sample.count(row) * (std::log(2 * std::numbers::pi) + 2 * std::log(sample.sigma[row]));
  return std::max(sum, 0.0);
}

double anderson_darling(Solver& solver) {
  // A narrower interval counts as a point, since its rate would swamp the digits of the others.
  constexpr double narrowest = 1e-7;
  const auto inside = [](double u) { return std::clamp(u, epsilon, 1 - epsilon); };
  std::vector<CountChange> changes;
  double units = 0;
  for (const PitRow& row : pit_of_rows(solver)) {
    if (std::isnan(row.lower + row.upper)) return not_a_number;
    const double lower = inside(row.lower);
    const double upper = inside(row.survives ? 1 : row.upper);
    units += row.count;
    if (upper - lower < narrowest) {
      changes.push_back({(lower + upper) / 2, row.count, 0});
    } else {
      changes.push_back({lower, 0, row.count / (upper - lower)});
      changes.push_back({upper, 0, -row.count / (upper - lower)});
    }
  }
  if (changes.empty()) return not_a_number;
  changes.push_back({1 - epsilon, 0, 0});
  std::ranges::sort(changes, {}, &CountChange::at);

  double sum = 0;
  double from = epsilon;
  double below = 0;
  double rate = 0;
  for (const auto& [at, jump, bend] : changes) {
    sum += weighted_square(from, at, below / units - from, rate / units - 1);
    below += rate * (at - from) + jump;
    rate += bend;
    from = at;
  }
  return units * std::max(sum, 0.0);
}

}  // namespace nestim
