#include <doctest/doctest.h>

#include "curve_check.hpp"

namespace nestim::reliability {

TEST_CASE("the default fit of a random formula agrees with a slow multistart") {
  for (int seed = 0; seed < 50; ++seed) {
    const CurveCase sample = draw_curve_case(seed);
    CAPTURE(seed);
    CAPTURE(sample.formula);
    CHECK(check_curve_fit(sample, CurveMultistart(sample).best_interior_optimum().value).fault ==
          "");
  }
}

}  // namespace nestim::reliability
