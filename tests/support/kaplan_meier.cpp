#include <doctest/doctest.h>

#include <nestim/support/kaplan_meier.hpp>

namespace nestim {

TEST_CASE("a censored unit's share passes to those that outlast it") {
  KaplanMeier estimate(5);
  estimate.fail(1);
  CHECK(estimate.survival() == doctest::Approx(0.8));
  estimate.censor(2);
  CHECK(estimate.survival() == doctest::Approx(0.8));
  estimate.fail(1);
  CHECK(estimate.cdf() == doctest::Approx(0.6));
  estimate.censor(1);
  estimate.fail(0);
  CHECK(estimate.survival() == doctest::Approx(0.4));
}

TEST_CASE("a survival ends at zero although the units do not quite add up") {
  KaplanMeier estimate(0.3);
  estimate.fail(0.1);
  estimate.fail(0.2);
  CHECK(estimate.survival() == 0);
}

}  // namespace nestim
