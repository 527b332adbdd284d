#include <algorithm>
#include <numeric>

#include <nestim/optimize/local_search.hpp>
#include <nestim/optimize/newton_step.hpp>

namespace nestim {
namespace {

std::vector<Level> under(std::vector<Level> levels, const Minimizer& minimizer) {
  for (Level& level : levels) level.minimizer = &minimizer;
  return levels;
}

std::vector<Level> one_level(ObjectiveFunction& objective) {
  Level level{std::vector<std::size_t>(objective.size()), &objective};
  std::iota(level.variables.begin(), level.variables.end(), 0);
  if (const nestim_pattern& pattern = objective.pattern(); pattern.places)
    for (std::size_t i = 0; i < objective.size(); ++i) level.variables[pattern.places[i]] = i;
  return {level};
}

}  // namespace

LocalSearch::LocalSearch(std::vector<Level> stages, const Toolkit& toolkit, std::uint64_t seed)
    : toolkit_(toolkit),
      stages_(under(stages, stages.front().objective->constraints() ? toolkit.sqp : toolkit.newton),
              seed),
      test_(stages_) {
  if (!stages_.is_least_squares() || objective().constraints()) return;
  Level nonlinear{{}, &objective(), &toolkit.levenberg_marquardt};
  Level linear{{}, &objective(), &toolkit.closed_form};
  for (const std::size_t i : stages.front().variables) {
    (objective().is_linear(i) ? linear : nonlinear).variables.push_back(i);
    if (objective().is_linear(i) && objective().is_bounded(i))
      linear.minimizer = &toolkit.levenberg_marquardt;
  }
  // Eliminating the linear variables would fill the zeros between the nonlinear ones' blocks.
  const nestim_pattern& pattern = objective().pattern();
  if (std::ranges::any_of(nonlinear.variables,
                          [&](std::size_t i) { return place_in(pattern, i) < pattern.banded; })) {
    nonlinear.variables = stages.front().variables;
    linear.variables.clear();
  }
  projection_.emplace(std::vector{nonlinear, linear}, seed);
}

LocalSearch::LocalSearch(ObjectiveFunction& objective, const Toolkit& toolkit, std::uint64_t seed)
    : LocalSearch(one_level(objective), toolkit, seed) {}

double LocalSearch::value(const Space& space, const Vector& theta) {
  const Quadratic* model = stages_.expand(space, theta, 0);
  return model && stages_.is_feasible(0) ? model->value : +infinity;
}

Optimality LocalSearch::descend(const Space& space, const Vector& start) {
  // Gauss-Newton crawls where residuals are large, so it hands over early, and goes on to the end
  // only if Newton's method cannot.
  constexpr Effort to_hand_over{
      .tolerance = 1e-5, .budget = 500, .wanted = with_root | with_hessian, .looks_ahead = true};
  constexpr Effort to_the_end{1e-12, 500};

  const Solution first = minimize(space, start, projection_ ? to_hand_over : close_effort);
  Optimality here = test(space, first.theta);
  // The last digits of the constraints are made up too.
  if (objective().constraints() && here.is_definite)
    if (Optimality there = test(space, after_step(space, here)); there.is_minimum())
      here = std::move(there);
  if (!projection_ || !first.exists() || finish_by_newton(space, here)) return here;
  here = test(space, minimize(space, here.theta, to_the_end).theta);
  finish_by_newton(space, here);
  return here;
}

// Standard errors come from the last point evaluated, which must be right to eight digits.
bool LocalSearch::finish_by_newton(const Space& space, Optimality& here) {
  constexpr int most_steps = 10;  // it converges quadratically or not at all
  constexpr double final_gain = 1e-16;
  constexpr double allowed_rise = 1e-9;  // beyond rounding, which is only estimated

  double previous_gain = infinity;
  for (int step = 0; step < most_steps && here.is_definite; ++step) {
    const bool is_noise = here.gain < here.rounding && here.gain > previous_gain / 4;
    if (here.gain < final_gain || is_noise) return true;
    previous_gain = here.gain;

    Optimality there = test(space, after_step(space, here));
    if (!(there.value <= here.value + 2 * here.rounding + allowed_rise)) break;
    here = std::move(there);
  }
  return false;
}

}  // namespace nestim
