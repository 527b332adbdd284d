#include "special.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace nestim::reliability {
namespace {

namespace policies = boost::math::policies;
constexpr auto silently = policies::ignore_error;
constexpr policies::policy<policies::promote_double<false>, policies::domain_error<silently>,
                           policies::pole_error<silently>, policies::overflow_error<silently>,
                           policies::rounding_error<silently>, policies::evaluation_error<silently>>
    in_doubles;

// Below this a probability is about to underflow, and its expansion in the far tail takes over.
constexpr double tiny = 1e-280;
// From here on Mills' ratio is its asymptotic series, whose eighth term is below rounding.
constexpr double far_out = 25;

// 1 + r(1) + r(1) r(2) + ..., while the terms matter and shrink.
template <class Ratio>
double series(Ratio ratio) {
  constexpr int most_terms = 2000;
  double sum = 1;
  double term = 1;
  for (int j = 1; j < most_terms && std::abs(term) > 1e-17; ++j) {
    const double factor = ratio(j);
    if (!(std::abs(factor) < 1)) break;
    sum += term *= factor;
  }
  return sum;
}

}  // namespace

double log_one_less(double x) {
  return x > -std::numbers::ln2 ? std::log(-std::expm1(x)) : std::log1p(-std::exp(x));
}

double log_sum(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

double log_normal_cdf(double z) {
  if (z > -far_out) return std::log(std::erfc(-z / std::numbers::sqrt2) / 2);
  return log_mills_ratio(-z) - z * z / 2 - log_root_two_pi;
}

double log_mills_ratio(double u) {
  if (u >= far_out) return std::log(series([=](int j) { return (1 - 2 * j) / (u * u); }) / u);
  return std::log(std::erfc(u / std::numbers::sqrt2) / 2) + u * u / 2 + log_root_two_pi;
}

double log_mills_fall(double u, double step) {
  const double middle = u + step / 2;
  // A step so short that the difference would lose more digits than the midpoint rule does.
  if (step < 1e-4 * std::max(1.0, middle)) {
    if (middle > 10 * far_out) return -step * (1 - 2 / (middle * middle)) / middle;
    return step * (middle - std::exp(-log_mills_ratio(middle)));
  }
  if (u + step > 0) return log_mills_ratio(u + step) - log_mills_ratio(u);
  return step * middle + log_normal_cdf(-u - step) - log_normal_cdf(-u);
}

double log_gamma_norm(double k) {
  constexpr double stirling_holds = 1000;  // to 1e-18, with two terms
  if (k < stirling_holds) return k * std::log(k) - k - std::lgamma(k);
  return std::log(k) / 2 - log_root_two_pi - (1 - 1 / (30 * k * k)) / (12 * k);
}

// Far out, DLMF 8.7.1 and 8.11.2.
double log_gamma_tail(double shape, double x, bool upper) {
  const double tail = upper ? boost::math::gamma_q(shape, x, in_doubles)
                            : boost::math::gamma_p(shape, x, in_doubles);
  if (tail > tiny) return std::log(tail);
  const double lead = log_gamma_norm(shape) + shape * std::log(x / shape) + (shape - x);
  if (upper) return lead + std::log(series([=](int j) { return (shape - j) / x; }) / x);
  return lead + std::log(series([=](int j) { return x / (shape + j); }) / shape);
}

double log_student_density(double t, double df) {
  const double ratio = boost::math::tgamma_delta_ratio(df / 2, 0.5, in_doubles);
  return -std::log(ratio * std::sqrt(df * std::numbers::pi)) -
         (df + 1) / 2 * std::log1p(t * t / df);
}

// Far out, the hypergeometric series of DLMF 8.17.9.
double log_student_tail(double t, double df) {
  const double square = t * t;
  const double both = square < df
                          ? boost::math::ibetac(0.5, df / 2, square / (df + square), in_doubles)
                          : boost::math::ibeta(df / 2, 0.5, df / (df + square), in_doubles);
  if (t < 0) return std::log1p(-both / 2);
  if (both > tiny) return std::log(both / 2);
  const double sum = series([=](int j) { return (0.5 - j) / (df / 2 + j) * df / square; });
  return log_student_density(t, df) + std::log(sum * (1 / t + t / df));
}

}  // namespace nestim::reliability
