#include <algorithm>
#include <cmath>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <nestim/inference/rule.hpp>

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

Rule::Rule(double level)
    : tail_((1 - level) / 2), critical_(upper_quantile(tail_)), rise_(critical_ * critical_ / 2) {}

Rule::Rule(double level, double units, double degrees)
    : tail_((1 - level) / 2),
      units_(units),
      degrees_(degrees),
      critical_(upper_quantile(tail_, degrees)),
      rise_(units / 2 * std::log1p(critical_ * critical_ / degrees)) {}

// The factor allows for the estimated scale, and makes the exponential's interval exact.
Rule Rule::at_sharp_edge(double units) const {
  Rule rule = *this;
  rule.rise_ = -std::log(2 * tail_) * (units > 1 ? units / (units - 1) : 1);
  rule.critical_ = std::sqrt(2 * rule.rise_);
  return rule;
}

// With the variance at its best, the criterion is units / 2 times the logarithm of the rss.
double Rule::root(double rise) const {
  rise = std::max(rise, 0.0);
  return std::sqrt(std::isinf(units_) ? 2 * rise : degrees_ * std::expm1(2 * rise / units_));
}

double Rule::root_growth(double rise) const {
  return std::isinf(units_) ? 1 : degrees_ / units_ * std::exp(2 * rise / units_);
}

Interval Rule::sd_interval(double rss) const {
  const boost::math::chi_squared_distribution<double, Policy> law(degrees_);
  return {std::sqrt(rss / quantile(complement(law, tail_))), std::sqrt(rss / quantile(law, tail_))};
}

}  // namespace nestim
