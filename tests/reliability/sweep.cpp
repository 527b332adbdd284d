#include <doctest/doctest.h>

#include "slow_search.hpp"

namespace nestim::reliability {

TEST_CASE("the default fit of every family agrees with a slow search") {
  for (const std::string& family : families()) {
    for (int seed = 0; seed < 12; ++seed) {
      CAPTURE(family);
      CAPTURE(seed);
      CHECK(check_default_fit(draw_case(family, seed)).fault == "");
    }
  }
}

}  // namespace nestim::reliability
