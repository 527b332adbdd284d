// Simulated rows, and fits to them.
#pragma once

#include <cmath>
#include <functional>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/random.hpp>

namespace nestim::test {

// From x, which runs from 0 to 5, a covariate z, logistic noise, and a uniform draw.
using Response = std::function<double(double x, double z, double noise, double share)>;

// The rows also take turns among the levels a, b and c of g.
inline Table rows_of(const Response& response, std::uint64_t seed, std::size_t count = 45) {
  RandomStream random(seed);
  std::vector<double> x;
  std::vector<double> z;
  std::vector<double> y;
  Factor g{.levels = {"a", "b", "c"}};
  for (std::size_t row = 0; row < count; ++row) {
    const double share = random.uniform();
    x.push_back(5.0 * static_cast<double>(row) / static_cast<double>(count));
    z.push_back(4 * random.uniform() - 2);
    y.push_back(response(x.back(), z.back(), std::log(share / (1 - share)), share));
    g.codes.push_back(static_cast<std::uint32_t>(row % 3));
  }
  return Table().add("x", x).add("z", z).add("y", y).add("g", g);
}

inline double plane(double x, double z, double noise, double /*share*/) {
  return 1 + 2 * x - z + noise;
}

inline const std::string of_plane = "model.formula = 'y ~ a + b*x + c*z'\n";

inline std::string under(const std::string& list) { return "model.constraints = [" + list + "]\n"; }

inline Fit fitted(const std::string& plan, const Table& rows) {
  static const Registry registry;
  return fit(parse_plan(plan), rows, {registry, 1}).fits.at(0);
}

}  // namespace nestim::test
