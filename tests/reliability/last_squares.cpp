#include "last_squares.hpp"

#include <nestim/study/fitter.hpp>

namespace nestim::reliability {

double last_squares(Fitter& fitter) {
  if (fitter.last().status != Status::unbounded) return not_a_number;
  Landscape& landscape = fitter.solver().landscape();
  return landscape.model().squares().rss(landscape.point().theta().data());
}

}  // namespace nestim::reliability
