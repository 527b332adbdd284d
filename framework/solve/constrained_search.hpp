// The default search of a fit under constraints. It first fits without them, by the search that
// suits the model. If that optimum meets them it is the answer, and otherwise the chief start.
#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

class ConstrainedSearch {
 public:
  explicit ConstrainedSearch(Estimation& estimation);

  // True if the fit without constraints meets them; `best` and `others` are then filled in, as by
  // Search::run. Otherwise it feeds the multistart, and lays the guess about that fit.
  bool feed(Guess& guess, Multistart& multistart, Conclusion& best, std::vector<Vector>& others);
  // That of the fit without constraints, as far as it holds at an optimum with them.
  Labelling labelling(const Vector& optimum, const Vector& errors);

 private:
  void descend_from_equivalents(const Space& space, Multistart& multistart);

  Estimation& estimation_;
  Strategy strategy_;
  Solver relaxed_;
};

}  // namespace nestim
