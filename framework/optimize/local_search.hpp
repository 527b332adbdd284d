// The framework's own way to the nearest minimum: Newton's method or, for least squares, variable
// projection (Golub and Pereyra, 1973) under Levenberg-Marquardt; under constraints, sequential
// quadratic programming.
#pragma once

#include <nestim/optimize/optimality.hpp>

namespace nestim {

// The last Newton step is taken without an evaluation, so estimates are as good as a gain of the
// square of this. A bent ridge can take a thousand steps.
inline constexpr Effort close_effort{1e-9, 2000};

class LocalSearch {
 public:
  // One level for each function, outermost first, without minimizers. The toolkit must outlive it.
  LocalSearch(std::vector<Level> stages, const Toolkit& toolkit, std::uint64_t seed);
  // For one function of all its variables.
  LocalSearch(ObjectiveFunction& objective, const Toolkit& toolkit, std::uint64_t seed);

  Solution minimize(const Space& space, const Vector& start, const Effort& effort) {
    return nesting().minimize(space, start, effort);
  }
  // Goes as close to the minimum as estimates need, and tests it.
  Optimality descend(const Space& space, const Vector& start);
  Optimality test(const Space& space, const Vector& theta) { return test_(space, theta); }
  const OptimalityTest& last_test() const { return test_; }
  // That of the outermost function, with the inner ones at their best. Infinity if there is none,
  // or a constraint is not met.
  double value(const Space& space, const Vector& theta);

  Nesting& stages() { return stages_; }
  // The stages or, in least squares, their linear variables inside the others.
  Nesting& nesting() { return projection_ ? *projection_ : stages_; }
  ObjectiveFunction& objective() const { return stages_.objective(); }
  const Toolkit& toolkit() const { return toolkit_; }

 private:
  bool finish_by_newton(const Space& space, Optimality& here);

  const Toolkit& toolkit_;
  Nesting stages_;
  std::optional<Nesting> projection_;
  OptimalityTest test_;
};

}  // namespace nestim
