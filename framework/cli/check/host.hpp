// Runs minimizers through the ABI on synthetic functions, and watches how they behave.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include <nestim/optimize/minimizer.hpp>

namespace nestim::check {

inline constexpr double inf = std::numeric_limits<double>::infinity();

// Functions take complex numbers, so that an imaginary step gives their exact gradient.
using Number = std::complex<double>;
using Point = std::span<const Number>;
using Function = std::function<Number(Point)>;

struct Problem {
  Function function;
  std::vector<double> start, lower, upper;
  std::uint64_t max_evaluations = 20000;
  std::uint64_t seed = 1;
  double tolerance = 1e-10;
  // Added to the value, but not differentiated: the place for an inner search.
  std::function<double(std::span<const double>)> extra;
  // The first `equalities` are c(x) = 0, and the rest c(x) <= 0.
  std::vector<Function> constraints;
  std::uint32_t equalities = 0;
  std::uint32_t flags = 0;
};

struct Outcome {
  nestim_status status = NESTIM_FAILED;
  bool success = false;
  std::vector<double> x;
  double value = inf;           // at x
  double least_seen = inf;      // of all evaluations
  double violation = 0;         // of the worst constraint, at x
  double least_feasible = inf;  // of the evaluations that met every constraint to the last digit
  std::uint64_t evaluations = 0;
  std::uint64_t calls_after_stop = 0;
  std::uint64_t illegal_points = 0;  // outside the box or not finite, the result included

  bool operator==(const Outcome&) const = default;
};

// A minimizer's instance, with its default options. As in a fit, the constraints that it does not
// take go to the augmented Lagrangian.
class Solver {
 public:
  Solver(MinimizerPlugin plugin, std::size_t dimension);

  Outcome operator()(const Problem& problem) const;

 private:
  Minimizer minimizer_;
  PluginInstance instance_;
};

// Runs it, and throws if it breaks a rule of the ABI.
Outcome run_checked(const Solver& solver, const Problem& problem);

// Least, 0, where every variable is `centre`. Starts at 0 in the box from -3 to 3.
Problem bowl(std::size_t dimension, double centre = 0.7);
// Least, 0, at (1, 1).
Problem rosenbrock();

// The mean squared distance from 1, under the kinds of constraint that `takes` names. The start
// misses them. Both kinds at once need two dimensions.
struct ConstrainedProblem : Problem {
  double least;
};
ConstrainedProblem near_sphere(std::size_t dimension, std::uint32_t takes);

}  // namespace nestim::check
