// Runs minimizers through the ABI on synthetic functions, and watches how they behave.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include <nestim/registry/plugin.hpp>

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
};

struct Outcome {
  nestim_status status = NESTIM_FAILED;
  bool success = false;
  std::vector<double> x;
  double value = inf;       // at x
  double least_seen = inf;  // of all evaluations
  std::uint64_t evaluations = 0;
  std::uint64_t calls_after_stop = 0;
  std::uint64_t illegal_points = 0;  // outside the box or not finite, the result included

  bool operator==(const Outcome&) const = default;
};

// A minimizer's instance, with its default options.
class Solver {
 public:
  Solver(MinimizerPlugin plugin, std::size_t dimension);
  Solver(const Solver&) = delete;
  ~Solver() { plugin_->destroy(instance_); }

  Outcome operator()(const Problem& problem) const;

 private:
  MinimizerPlugin plugin_;
  void* instance_ = nullptr;
};

// Runs it, and throws if it breaks a rule of the ABI.
Outcome run_checked(const Solver& solver, const Problem& problem);

// Least, 0, where every variable is `centre`. Starts at 0 in the box from -3 to 3.
Problem bowl(std::size_t dimension, double centre = 0.7);
// Least, 0, at (1, 1).
Problem rosenbrock();

}  // namespace nestim::check
