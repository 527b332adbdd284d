// From a statistic to its p-value: by its law, or by a parametric bootstrap.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

#include <nestim/result/test.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

double chi_square_tail(double statistic, double df);
// Of a normal regression, whose likelihood ratio is units times log(rss0 / rss).
inline double f_statistic(double ratio, double units, double df, double residual_df) {
  return std::expm1(ratio / units) * residual_df / df;
}
double f_tail(double statistic, double df, double residual_df);

// Resample number i is drawn from the stream (seed, stream, i), on whichever thread or process.
struct Resampling {
  std::size_t count = 0;
  std::size_t threads = 1;
  Team* team = &alone();
  std::uint64_t seed = 1, stream = 0;
  // If positive, it stops once the p-value is sure to be above this. The p-value is then only that.
  double decisive = 0;
  std::string place;
};

// Of a sample, or NaN. It belongs to one thread.
using Statistic = std::function<double(const Sample&)>;

// Writes the kind, the p-value and the count of resamples, and adds to the message. They are drawn
// from the optimum of `truth`. `make` gives each thread its statistic.
void write_bootstrap_p(const Resampling& resampling, Solver& truth, double observed,
                       const std::function<Statistic()>& make, TestResult& result);

}  // namespace nestim
