// Where a search begins: at the plan's starts, and otherwise where the plugins and the data
// suggest.
#pragma once

#include <memory>
#include <vector>

#include <nestim/model/guess.hpp>
#include <nestim/strategy/landscape.hpp>

namespace nestim {

class CurveStart;
class Solver;

class Start {
 public:
  explicit Start(Landscape& landscape);
  ~Start();

  // Lays out the point's axes and puts it at the start. Call before the criteria are bound: some
  // of them need the least-squares fit that this finds.
  void place();
  // Lays out the axes anew about another start. Points saved before no longer hold.
  void place_at(std::span<const double> theta);
  // The same about the plan's starts, which a pilot fit has replaced. False if there are none.
  bool place_at_plan();
  // Goes back to the start, but with the distribution's own parameters as guessed from the data.
  void return_to_guess() { landscape_.point().restore(guessed_); }
  // The same, but as if one cell's rows were all that its coefficients had to suit.
  void guess_from_cell(std::size_t cell);
  // Moves all but the shift to the plugin's guess for the shift where it now stands. False for a
  // model whose rows differ, where one guess cannot serve.
  bool follow_shift();

  // The solver of the least-squares fit, for estimators with NESTIM_NEEDS_PILOT.
  Solver* pilot() { return pilot_.get(); }

 private:
  void guess_distribution();
  void adjust_levels();
  void guess_curve();
  void take_pilot();
  void take_plan();
  void choose_scales();
  void move_to_given_arguments();

  Landscape& landscape_;
  Model& model_;
  std::vector<double> theta_, scales_;
  Point::Saved guessed_;
  std::unique_ptr<CurveStart> curve_start_;
  Strategy pilot_strategy_;
  std::unique_ptr<Solver> pilot_;
};

}  // namespace nestim
