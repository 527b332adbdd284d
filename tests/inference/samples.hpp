// Simulated data that several tests of inference share.
#pragma once

#include <numeric>

#include "fit/fixtures.hpp"

namespace nestim::test {

// From tables: the normal's upper 2.5% point, and Student's with 10 degrees of freedom.
inline constexpr double z_975 = 1.959963984540054;
inline constexpr double t_975 = 2.228138851986274;

// Twelve points about a straight line, with the textbook's least squares.
struct Line {
  Line() {
    RandomStream random(5);
    y = generate(x.size(), [&](auto row) { return 3 + 0.5 * x[row] + standard_normal(random); });
    double products = 0;
    for (std::size_t row = 0; row < x.size(); ++row) products += (x[row] - mean_x) * y[row];
    slope = products / spread_x;
    intercept = std::accumulate(y.begin(), y.end(), 0.0) / 12 - slope * mean_x;
    for (std::size_t row = 0; row < x.size(); ++row) rss += std::pow(y[row] - at(x[row]), 2);
    sd = std::sqrt(rss / 10);
  }

  Table table() const { return Table().add("x", x).add("y", y); }
  double at(double point) const { return intercept + slope * point; }
  double error_at(double point) const {
    return sd * std::sqrt(1.0 / 12 + std::pow(point - mean_x, 2) / spread_x);
  }

  static constexpr auto plan = "model.formula = 'y ~ a + b*x'\n";
  static constexpr double mean_x = 5.5, spread_x = 143;
  Column x = generate(12, [](std::size_t row) { return static_cast<double>(row); }), y;
  double intercept = 0, slope = 0, rss = 0, sd = 0;
};

inline std::string plan_for(const std::string& distribution) {
  return "model.distribution = '" + distribution + "'\n";
}

// Weibull values in levels "0", "1", ... of the column g, whose scales are 100, 200, ...
inline Table levels_table(std::size_t levels, std::size_t rows_each) {
  Column x = weibull_sample(levels * rows_each, 2, 3, 0);
  Factor factor;
  for (std::size_t level = 0; level < levels; ++level)
    factor.levels.push_back(std::to_string(level));
  for (std::size_t row = 0; row < x.size(); ++row) {
    factor.codes.push_back(static_cast<std::uint32_t>(row % levels));
    x[row] *= 1 + factor.codes.back();
  }
  return Table().add("x", x).add("g", factor);
}

}  // namespace nestim::test
