// The likelihood or posterior near its optimum, as a function of a few levels' own coefficients and
// of those that all levels share. The other levels feel the few only through the shared ones, which
// hardly move, so a quadratic stands for them, and only the few's rows are evaluated. The profiles
// of all levels together then take time linear in the rows.
#pragma once

#include <nestim/model/model.hpp>
#include <nestim/optimize/objective.hpp>
#include <nestim/optimize/space.hpp>

namespace nestim {

// What is known of all levels at the optimum.
class Levels {
 public:
  // The model's layout must have blocks. All three must outlive it.
  Levels(Model& model, const Space& space, const Vector& optimum, bool counts_priors);

  // At the optimum.
  double value() const { return shared_.value; }

  // The coefficients of the blocks that `inputs` are in, and then the border's. Empty if they are
  // in none, or no quadratic holds.
  Indices around(const Indices& inputs) const;

 private:
  friend class LevelFunction;

  bool add_all(const Vector& theta, nestim_evaluation& total);
  void measure_skew(const Quadratic& whole, std::span<const std::size_t> moving);

  Model& model_;
  const Space& space_;
  const Vector& optimum_;
  bool counts_priors_;
  Indices coefficient_at_;      // each place
  std::vector<bool> is_stuck_;  // by coefficient: it is held, or of a level and pressed to a limit
  std::vector<std::vector<Segment>> segments_;  // of each block
  Quadratic shared_;  // in the border's moving coefficients, with every level at its best
  // That quadratic's error, over the cube of a move in standard errors.
  double skew_ = infinity;

  // By coefficient, for the one LevelFunction that is in use.
  Vector theta_, gradient_;
  std::vector<std::uint32_t> places_;
};

// It is 0 at the optimum.
class LevelFunction final : public ObjectiveFunction {
 public:
  // Its variables are the `coefficients` that Levels::around gave.
  LevelFunction(Levels& levels, const Indices& coefficients);

  bool add(const double* theta, nestim_evaluation& total) override;

  const Space& space() const { return space_; }
  const Vector& optimum() const { return optimum_; }
  // Writes the few levels' own coefficients into a point of the whole.
  void put_levels(const Vector& theta, Vector& whole) const;
  // By about so much it may differ from the rise of the whole likelihood.
  double error_at(const Vector& theta) const;

 private:
  Vector shared_moves(const double* theta) const;

  Levels& levels_;
  Indices coefficients_, blocks_;
  Indices shared_;  // the variables that are those of `others_`
  Space space_;
  Vector optimum_;
  Quadratic others_;
};

}  // namespace nestim
