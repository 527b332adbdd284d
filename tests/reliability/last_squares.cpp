#include "last_squares.hpp"

#include <nestim/study/fitter.hpp>

namespace nestim::reliability {

double last_squares(Fitter& fitter) {
  if (fitter.last().status != Status::unbounded) return not_a_number;
  Solver& solver = fitter.solver();
  return solver.estimation().model().likelihood().least_squares()->rss(solver.theta().data());
}

}  // namespace nestim::reliability
