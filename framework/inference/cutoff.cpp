#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/roots.hpp>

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

// The chance that the profile at the true value is above `rise`, if the error is E + k Z, with E
// exponential and Z normal. The profile of an error d is d^2 / 2k^2 up to k^2, and then straight.
double miss_beside_edge(double rise, double k) {
  const auto normal = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  const auto cdf = [&](double d) {
    return normal(d / k) - std::exp(k * k / 2 - d) * normal(d / k - k);
  };
  const double reach = k * std::sqrt(2 * rise);
  return cdf(-reach) + 1 - cdf(reach < k * k ? reach : rise + k * k / 2);
}

}  // namespace

Cutoff::Cutoff(double confidence)
    : tail_((1 - confidence) / 2),
      critical_(upper_quantile(tail_)),
      rise_(critical_ * critical_ / 2) {}

Cutoff::Cutoff(double confidence, double units, double degrees)
    : tail_((1 - confidence) / 2),
      units_(units),
      critical_(upper_quantile(tail_, degrees)),
      rise_(units / 2 * std::log1p(critical_ * critical_ / degrees)) {
  const boost::math::chi_squared_distribution<double, Policy> law(degrees);
  chi_square_ = {quantile(law, tail_), quantile(complement(law, tail_))};
}

Contour Cutoff::above_sharp_edge(double optimum, double units, double normal_share) const {
  constexpr double all_normal = 30;  // beyond this share the rise is the usual one, to four digits
  if (normal_share > all_normal) return above(optimum);
  const double exponential = -std::log(2 * tail_);
  double rise = exponential;
  if (normal_share > 0) {
    const auto excess = [&](double at) { return miss_beside_edge(at, normal_share) - 2 * tail_; };
    constexpr int bits = 30;
    rise = boost::math::tools::bisect(excess, 0.0, 2 * exponential,
                                      boost::math::tools::eps_tolerance<double>(bits))
               .first;
  }
  // This allows for the estimated scale, and makes the exponential's interval exact.
  const double weight = (rise - rise_) / (exponential - rise_);
  return {optimum, rise * (units > 1 ? 1 + weight / (units - 1) : 1)};
}

Interval Cutoff::sd_interval(double rss) const {
  return {std::sqrt(rss / chi_square_.upper), std::sqrt(rss / chi_square_.lower)};
}

}  // namespace nestim
