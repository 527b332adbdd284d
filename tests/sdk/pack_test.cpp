#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/sdk/pack.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

using Long = long double;

// The largest error, in units of the last place, at 20,000 seeded points point(u), -1 < u < 1.
double worst_ulps(Pack (*function)(Pack), Long (*exact)(Long), double (*point)(double)) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  double worst = 0;
  for (std::size_t count = 0; count < 20'000; count += lanes) {
    const Pack x = each_lane([&] { return point(uniform(engine)); });
    const Pack found = function(x);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Long expected = exact(x[lane]);
      if (found[lane] == expected) continue;
      const double ulp = std::ldexp(epsilon, std::ilogb(expected));
      const auto error = static_cast<double>(std::abs(found[lane] - expected) / ulp);
      if (std::isnan(error)) return infinity;
      worst = max(worst, error);
    }
  }
  return worst;
}

TEST_CASE("exp, log and log1p are within 2 units of the last place") {
  CHECK(worst_ulps(exp, std::exp, [](double u) { return 650 * u; }) < 2);
  CHECK(worst_ulps(exp, std::exp, [](double u) { return u; }) < 2);
  CHECK(worst_ulps(log, std::log, [](double u) { return std::exp(700 * u); }) < 2);
  CHECK(worst_ulps(log, std::log, [](double u) { return std::exp(2 * u * u * u); }) < 2);
  CHECK(worst_ulps(log1p, std::log1p, [](double u) { return std::pow(u, 9); }) < 2);
  CHECK(worst_ulps(log1p, std::log1p, [](double u) { return std::exp(60 * u); }) < 2);
}

TEST_CASE("extreme arguments give what libm gives, and leave the other lanes alone") {
  const auto check = [](Pack (*function)(Pack), double (*exact)(double)) {
    for (const double x : {not_a_number, infinity, -infinity, 0.0, -1.0, -2.0, 709.5, 710.0, -800.0,
                           1e-310, 1e308, 30.0}) {
      CAPTURE(x);
      const Pack found = function(select(first_lanes(1), x, 0.5));
      const double expected = exact(x);
      CHECK(std::isnan(found[0]) == std::isnan(expected));
      if (!std::isnan(expected)) {
        CHECK((found[0] == expected || std::abs(found[0] / expected - 1) < 1e-15));
      }
      CHECK(std::abs(found[1] - exact(0.5)) < 1e-15);
    }
  };
  check(exp, std::exp);
  check(log, std::log);
  check(expm1, std::expm1);
  check(log1p, std::log1p);
  check(erfc, std::erfc);
  check(sqrt, std::sqrt);
  check(abs, std::abs);
}

TEST_CASE("a partial load and store touch only their count") {
  for (std::size_t count = 0; count <= lanes; ++count) {
    const std::vector<double> source(count, 2);
    const Pack pack = load(source.data(), count, 100);
    CHECK(sum_lanes(pack) == static_cast<double>(2 * count + 100 * (lanes - count)));
    CHECK(any(pack == 2) == (count > 0));
    CHECK(all(pack == 2) == (count == lanes));

    std::vector<double> target(lanes, 7);
    store(target.data(), count, pack);
    CHECK(all(load(target.data()) == select(first_lanes(count), 2, 7)));
  }
}

}  // namespace
}  // namespace nestim
