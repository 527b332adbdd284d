// Compass search, to be replaced by your algorithm. It must stay inside the bounds, survive
// infinite values, return once the objective has stopped, and leave its best point in `x`.
#include <algorithm>
#include <cstddef>
#include <span>

#include <nestim/sdk/minimizer.hpp>

class MyMinimizer {
 public:
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "compass search";

  // For derivatives, declare `needs = NESTIM_GRADIENT` and pass it here in place of 0.
  explicit MyMinimizer(const nestim::MinimizerSetup& setup) : trial_(setup.dimension, 0) {}

  nestim::Claim minimize(nestim::Objective& objective, std::span<double> x) {
    std::ranges::copy(x, trial_.x.begin());
    if (!objective.evaluate(trial_)) return nestim::bad_start;
    best_ = trial_.value;
    for (double step = 0.5; step > 1e-9;) {
      if (objective.stopped()) return nestim::budget_spent;
      if (!improve(objective, x, step)) step /= 2;
    }
    return {true, "no step lowers the value"};
  }

 private:
  // Moves `x` to the first neighbour that is better, if there is one.
  bool improve(nestim::Objective& objective, std::span<double> x, double step) {
    for (std::size_t move = 0; move < 2 * x.size() && !objective.stopped(); ++move) {
      const std::size_t i = move / 2;
      std::ranges::copy(x, trial_.x.begin());
      trial_.x[i] = objective.clamp(i, x[i] + (move % 2 == 0 ? step : -step));
      if (!objective.evaluate(trial_) || trial_.value >= best_) continue;
      best_ = trial_.value;
      x[i] = trial_.x[i];
      return true;
    }
    return false;
  }

  nestim::Trial trial_;
  double best_ = 0;
};

NESTIM_MINIMIZER(MyMinimizer)
