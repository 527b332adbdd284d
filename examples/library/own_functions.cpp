// Minimizes a function of its own, and ranks a minimizer of its own on it.
#include <cmath>
#include <iostream>
#include <utility>

#include <nestim/nestim.hpp>

namespace {

double rosenbrock(std::span<const double> x) {
  return 100 * std::pow(x[1] - x[0] * x[0], 2) + std::pow(1 - x[0], 2);
}

// Steps along each variable, and halves the step when none helps.
bool compass(nestim::Terrain& terrain, std::span<double> x) {
  double least = terrain.value(x);
  for (double step = 1; step > 1e-9;) {
    const double before = least;
    for (double& variable : x)
      for (const double move : {step, -step}) {
        const double kept = std::exchange(variable, variable + move);
        if (const double value = terrain.value(x); value < least)
          least = value;
        else
          variable = kept;
      }
    if (least == before) step /= 2;
  }
  return true;
}

}  // namespace

int main() try {
  nestim::Registry registry;
  registry = with(registry, nestim::CallableObjective{
                                .name = "valley", .start = {-1.2, 1}, .value = rosenbrock});
  registry = with(registry, nestim::CallableMinimizer{.name = "compass", .minimize = compass});
  const nestim::Plan plan = nestim::parse_plan("model.objective = 'valley'");

  const nestim::Fit best = fit(plan, {registry}).fits.front();
  std::cout << name_of(best.status) << " at " << best["x1"].estimate << ", " << best["x2"].estimate
            << '\n';
  std::cout << text_of(nestim::compare({plan}, {.minimizers = {"compass", "newton"}}, {registry}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
