#include <doctest/doctest.h>

#include "slow_search.hpp"

namespace nestim::reliability {

TEST_CASE("the default fit of every family agrees with a slow search") {
  for (const std::string& family : families()) {
    for (const std::string& condition : conditions()) {
      CAPTURE(family);
      CAPTURE(condition);
      if (suits(condition, family))
        CHECK(check_default_fit(draw_case(family, condition, 0)).fault == "");
    }
  }
}

TEST_CASE("samples of each kind that can mislead a search are fitted right") {
  for (const auto& [family, condition, seed] :
       {std::tuple{"shifted-weibull", "inspected", 16},  // a level profile
        {"shifted-weibull", "inspected", 101},           // no pole without an exact value
        {"shifted-gamma", "rounded", 94},                // a cusp
        {"shifted-gamma", "rounded", 136},               // a dip beside a corner
        {"shifted-gamma", "counted", 12},                // a second dip
        {"shifted-gamma", "truncated", 34},              // the shape goes to 0
        {"shifted-gamma", "truncated", 52},              // a dip between stations
        {"shifted-gamma", "constrained", 50},            // a bound beats the optimum
        {"shifted-wald", "constrained", 3},              // a narrow dip
        {"shifted-wald", "qmp", 94},                     // an edge at which the rest run away
        {"shifted-weibull", "levels", 43},               // shifts that sink together
        {"shifted-weibull", "levels", 58},               // an optimum only all shifts reach
        {"lognormal", "levels", 67},                     // an optimum for each level
        {"exgaussian", "contaminated", 186},             // two populations
        {"exgaussian", "heavily-censored", 407},         // few events in many rows
        {"shifted-exponential", "truncated", 210},       // an edge beats a corner
        {"exgaussian", "counted", 162},                  // many units in few rows
        {"student", "constrained", 101}}) {              // an optimum for each cluster
    const Case sample = draw_case(family, condition, seed);
    CAPTURE(sample.plan);
    CHECK(check_default_fit(sample).fault == "");
  }
}

TEST_CASE("profile intervals agree with a slow profile, also where that has several branches") {
  for (const std::string& family : families()) {
    CAPTURE(family);
    CHECK(check_intervals(draw_case(family, "exact", 0)).fault == "");
  }
  CHECK(check_intervals(draw_case("shifted-exponential", "rounded", 229)).fault == "");  // a corner
  CHECK(check_intervals(draw_case("wald", "truncated", 205)).fault == "");       // an axis ends
  CHECK(check_intervals(draw_case("lognormal", "truncated", 208)).fault == "");  // a plateau
  for (const int seed : {3, 25, 56, 60, 74, 120}) {
    CAPTURE(seed);
    CHECK(check_intervals(draw_case("exgaussian", "exact", seed)).fault == "");
  }
}

}  // namespace nestim::reliability
