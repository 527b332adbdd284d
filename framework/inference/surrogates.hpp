// Profile intervals among many coefficients, traced on cheaper functions that stand for the
// criterion near its optimum. They serve only an interval whose ends are both plain crossings or,
// among many levels, bounds or open; any other is left to the criterion itself.
#pragma once

#include <utility>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/level_function.hpp>
#include <nestim/optimize/target_profile.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

class Surrogates {
 public:
  // Whether the solver's last sample has many coefficients, and an optimum with nothing amiss but
  // for the bounds that some of many levels meet.
  static bool suit(Solver& solver);
  // The space is that of the profiles. The other two must outlive it.
  Surrogates(Solver& solver, const Space& space, const Cutoff& cutoff);

  // Writes the interval of a coefficient, whose standard error is known, or gives false.
  bool write(std::size_t coefficient, Estimate& estimate);
  // The values of a target at the ends of its interval. An open end is infinite.
  std::optional<Interval> ends_of(Target& target);
  // From now on it serves levels whose ends it knows only to half a percent of the way.
  void be_content_with_less() { most_error_ = 1e-2; }
  // With every level at once where its traces have found it better, if that is below the optimum.
  std::optional<Solution> lower_point();

 private:
  std::optional<Interval> on_levels(std::size_t coefficient);
  std::optional<Interval> on_secant(std::size_t coefficient);
  // With the contour that goes with them.
  std::pair<Levels&, Contour> levels_for(const Indices& inputs);
  std::optional<Interval> trace(Profile& profile, const Vector& optimum, const Contour& contour,
                                const LevelFunction* function);

  Estimation& estimation_;
  Space space_;
  const Cutoff& cutoff_;
  const Vector& optimum_;
  Contour contour_, contour_of_levels_;
  double most_error_ = 1e-4;  // of the rise, and so half as much of the way to an end
  bool is_parabola_ = false, counts_priors_;
  std::optional<Levels> levels_;
  // The sd of least squares cannot be held beside priors, or under a target that reads it.
  Space space_with_sd_;
  std::optional<Levels> levels_with_sd_;
  const Vector& guess_;
  Vector theta_;  // the optimum, but while a target is evaluated
  Vector lower_;
  std::unique_ptr<ObjectiveFunction> secant_;
  std::optional<LocalSearch> secant_search_;
  Path path_;
};

}  // namespace nestim
