#include <nestim/optimize/extreme.hpp>
#include <nestim/optimize/local_search.hpp>

namespace nestim {
namespace {

// A multiple of one variable, under another function's constraints.
class Coordinate final : public AugmentedFunction {
 public:
  Coordinate(ObjectiveFunction& function, std::size_t variable, double factor)
      : AugmentedFunction(function, function.size()), variable_(variable), factor_(factor) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    total.value += factor_ * theta[variable_];
    if (total.wanted) total.gradient[variable_] += factor_;
    return true;
  }

 private:
  std::size_t variable_;
  double factor_;
};

}  // namespace

std::optional<double> extreme_under_constraints(const Nesting& nesting, const Space& space,
                                                const Vector& from, std::size_t variable,
                                                double direction) {
  constexpr double nil = 1e-6;  // of the variable's own slope
  const Transform& axis = space[variable];
  Coordinate function(nesting.objective(), variable, -direction / axis.slope_at(from[variable]));
  const Toolkit toolkit{.sqp = nesting.innermost_minimizer()};
  LocalSearch search(function, toolkit, 0);
  // Most variables have no bearing on it, so only the first-order conditions can hold.
  const Optimality at = search.test(space, search.minimize(space, from, close_effort).theta);
  if (!at.exists() || !(at.gain < nil) || !(at.free_slope < nil)) return std::nullopt;
  for (const Optimality::Active& active : at.active)
    if (!space[active.variable].limit(active.direction).is_bound) return std::nullopt;
  return axis.u_at(at.theta[variable]);
}

}  // namespace nestim
