// Starts for a typed density. Nothing says what its parameters mean, so they are drawn at the sizes
// that the formula and the data call for, and the likelihood screens the draws.
#pragma once

#include <nestim/solve/curve/draws.hpp>
#include <nestim/solve/subsample.hpp>

namespace nestim {

class TypedStarts {
 public:
  explicit TypedStarts(Estimation& estimation);

  // For a newly bound sample: the plan's starts, and the best of some draws for the rest.
  Vector first();
  // Descends from further draws, unless the plan's starts have led to an optimum.
  void restart(const Space& space, Multistart& multistart);

 private:
  Vector screen(ParameterSet drawn, std::size_t count);

  Estimation& whole_;
  FormulaStructure structure_;
  DesignPoints design_;
  CurveDraws draws_;
  Subsample subsample_;
  Estimation* few_ = nullptr;
  RandomStream random_{0};
};

}  // namespace nestim
