#include <algorithm>
#include <cmath>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <nestim/inference/cutoff.hpp>

namespace nestim {
namespace {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::promote_double<false>,
                                policies::overflow_error<policies::ignore_error>>;

// Student's t, which with infinite degrees of freedom is the normal.
double upper_quantile(double tail, double degrees = infinity) {
  return -quantile(boost::math::students_t_distribution<double, Policy>(degrees), tail);
}

}  // namespace

Cutoff::Cutoff(double confidence)
    : tail_((1 - confidence) / 2),
      critical_(upper_quantile(tail_)),
      rise_(critical_ * critical_ / 2) {}

Cutoff::Cutoff(double confidence, double units, double degrees)
    : tail_((1 - confidence) / 2),
      units_(units),
      degrees_(degrees),
      critical_(upper_quantile(tail_, degrees)),
      rise_(units / 2 * std::log1p(critical_ * critical_ / degrees)) {}

// The factor allows for the estimated scale, and makes the exponential's interval exact.
Contour Cutoff::above_sharp_edge(double optimum, double units) const {
  return {optimum, -std::log(2 * tail_) * (units > 1 ? units / (units - 1) : 1)};
}

Interval Cutoff::sd_interval(double rss) const {
  const boost::math::chi_squared_distribution<double, Policy> law(degrees_);
  return {std::sqrt(rss / quantile(complement(law, tail_))), std::sqrt(rss / quantile(law, tail_))};
}

}  // namespace nestim
