// Functions of the caller's own as plugins, which last as long as a Registry that has them. Such a
// registry keeps all work on the caller's thread. Whatever a callable throws stops the run, and
// comes out of the call that began it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <nestim/registry/registry.hpp>

namespace nestim {

// A plan names it as its `objective`. It has `value` or `residuals`, and what it lacks in
// derivatives is taken by differences. Where it has no value it gives NaN.
struct CallableObjective {
  using Point = std::span<const double>;

  std::string name = "function";
  std::vector<double> start{};
  std::vector<double> lower{}, upper{};  // each empty, or as long as `start`
  std::vector<std::string> variables{};  // their names; by default x1, x2, ...
  std::function<double(Point x)> value{};
  std::function<void(Point x, std::span<double> gradient)> gradient{};  // of `value`; may be empty
  std::function<void(Point x, std::vector<double>& residuals)> residuals{};  // it appends them
};

// Thrown by a Terrain whose budget is spent, or whose run has been stopped. The minimizer should
// let it pass. Whatever it throws from then on is dropped, and its best point so far is taken.
struct SearchOver : std::runtime_error {
  SearchOver() : std::runtime_error("the search may evaluate no more") {}
};

// What a minimizer is to search: a function in a box, scaled unless the run is raw.
class Terrain {
 public:
  std::span<const double> lower, upper;  // may be infinite
  double tolerance = 0;                  // stop once the value can fall by no more than this
  std::uint64_t max_evaluations = 0, seed = 0;
  std::size_t equalities = 0, inequalities = 0;  // c(x) = 0 come first, and then c(x) <= 0

  // Infinity outside the box and wherever there is no value; derivatives are then NaN. A span that
  // is not empty gets its derivative, the Hessian by rows.
  virtual double value(std::span<const double> x, std::span<double> gradient = {},
                       std::span<double> hessian = {}) = 0;
  // With a row of slopes for each, unless `jacobian` is empty. NaN where there are none.
  virtual void constraints(std::span<const double> x, std::span<double> values,
                           std::span<double> jacobian = {}) = 0;

 protected:
  ~Terrain() = default;
};

// A plan names it as a `minimizer`, and compare() among its `minimizers`.
struct CallableMinimizer {
  std::string name{};  // may hold a colon, as in "scipy:BFGS"
  // `x` is the start, and then the best point. It returns whether it claims success.
  std::function<bool(Terrain& terrain, std::span<double> x)> minimize{};
  bool needs_gradient = false, needs_hessian = false;
  bool needs_box = false;          // finite bounds on every variable
  bool takes_constraints = false;  // otherwise it runs inside an augmented Lagrangian
};

// `registry` with one more plugin. An objective hides any other of its name. A minimizer needs a
// name that is free, lest the framework's own searches take it for theirs.
Registry with(const Registry& registry, CallableObjective objective);
Registry with(const Registry& registry, CallableMinimizer minimizer);

}  // namespace nestim
