// Where a search begins: at the plan's starts, and otherwise where the plugins and the data
// suggest.
#pragma once

#include <nestim/solve/estimation.hpp>

namespace nestim {

class CurveStart;
class RandomStart;
class Solver;
class TypedStarts;

struct Guess : Start {
  // The same, but with the distribution's own parameters as guessed from the data. The coordinates
  // are laid about this, however far off a start is.
  Vector from_data;
  Pilot pilot;
};

// It keeps the solvers of the least-squares fits that some starts come from.
class Guesser {
 public:
  explicit Guesser(Estimation& estimation);
  ~Guesser();

  // The model must be bound; the criteria need not be.
  void guess(Guess& guess);
  // The solver of the pilot fit, if the estimator has one.
  Solver* pilot() { return pilot_.get(); }
  // What started the curves, unless they are fitted by least squares.
  CurveStart* curve_start() { return curve_start_.get(); }

  // What started a typed density.
  TypedStarts* typed_starts() { return typed_starts_.get(); }
  // What started a model with random effects.
  RandomStart* random_start() { return random_start_.get(); }

 private:
  Vector guess_distribution();
  Vector guess_curve();
  Pilot fit_pilot();

  Estimation& estimation_;
  Model& model_;
  std::unique_ptr<CurveStart> curve_start_;
  std::unique_ptr<TypedStarts> typed_starts_;
  std::unique_ptr<RandomStart> random_start_;
  Strategy pilot_strategy_;
  std::unique_ptr<Solver> pilot_;
};

// To those that the plan gives for the coefficients of curves.
void move_to_planned_starts(const Model& model, Vector& theta);

// Moves all but the shift to the plugin's guess for that shift. False for a model without one, or
// whose rows differ, where one guess cannot serve.
bool follow_shift(const Model& model, const Space& space, Vector& theta);

}  // namespace nestim
