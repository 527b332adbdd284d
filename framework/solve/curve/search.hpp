// What the default search does for least squares. Starts that lead to a certified optimum cost one
// descent. Where they are missing or lead nowhere, it explores.
#pragma once

#include <nestim/solve/curve/exploration.hpp>
#include <nestim/solve/curve/symmetry.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/start.hpp>
#include <nestim/solve/subsample.hpp>

namespace nestim {

class CurveSearch {
 public:
  explicit CurveSearch(Estimation& estimation);

  // Estimates that the next search descends from first, in the place of the plan's starts.
  void expect(std::span<const double> near);
  // Gives a conclusion only where it has shown that no finite optimum exists.
  std::optional<Conclusion> feed(const Guess& guess, Multistart& multistart);
  // Names a limit of the formula, and chooses among equivalent optima.
  void finish(Conclusion& best);
  // Gives each coefficient that has no start its value in the best of some draws.
  void complete(Guess& guess);
  // The lowest few minima, as starts for another criterion. The `held` parameters stay as they
  // start, and are so in its space.
  std::vector<Vector> survey(const Start& start, ParameterSet held, bool keeps_starts);

  CurveSymmetry& symmetry() { return symmetry_; }

 private:
  std::optional<Conclusion> feed_levels(const Guess& guess, Multistart& multistart);
  ParameterSet unstarted() const;
  Exploration exploration(Estimation& on, const Start& start, ParameterSet drawn);
  void prefer_slow_waves(Estimation& on, const Start& start, ParameterSet drawn,
                         std::vector<Minimum>& minima);
  void explore(const Start& start, ParameterSet drawn, Multistart& multistart,
               const Start* hint = nullptr);

  Estimation& estimation_;
  FormulaStructure structure_;
  CurveSymmetry symmetry_;
  Subsample subsample_;
  DesignPoints design_;
  Vector near_;
};

}  // namespace nestim
