// Johnson, Kotz and Balakrishnan (1994), Continuous Univariate Distributions 1, chapter 17.
#include <array>

#include <nestim/sdk/distribution.hpp>
#include <nestim/sdk/incomplete.hpp>

namespace nestim {
namespace {

struct Gamma {
  static constexpr auto name = "gamma";
  static constexpr auto summary = "gamma, with mean scale*shape";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), positive("shape")};
  static constexpr std::array pole_below{-infinity, 1.0};
  static constexpr auto limit = "normal";

  static auto log_pdf(auto x, auto scale, auto shape) {
    // In x over its mean, no large terms cancel when the shape is large.
    const auto t = x / (scale * shape);
    const auto constant =
        log(scale) + 0.5 * log(shape) + log_sqrt_two_pi + stirling_remainder(shape);
    return shape * log_less_tangent(t) - log(t) - constant;
  }
  static auto log_cdf(auto x, auto scale, auto shape) { return log_gamma_p(shape, x / scale); }
  static auto log_sf(auto x, auto scale, auto shape) { return log_gamma_q(shape, x / scale); }

  // Wilson and Hilferty's cube, or the cdf's leading term near 0, which bounds it from below.
  static auto rough_quantile(auto p, auto scale, auto shape) {
    const auto root = 1 - 1 / (9 * shape) + ndtri(p) / sqrt(9 * shape);
    const auto cube = shape * root * square(root);
    const auto least = exp((log(p) + lgamma(shape + 1)) / shape);
    return scale * select(cube > least, cube, least);
  }

  static double conditional(For<0> /*scale*/, const Rows& exact, double /*scale*/, double shape) {
    return exact.mean(itself) / shape;
  }

  // The logarithm of the arithmetic over the geometric mean.
  static double log_ratio_of_means(const Summary& sample) {
    return sample.rows.mean([unit = 1 / sample.mean](Pack x) {
      const Pack t = x * unit;
      return (t - 1) - log(t);
    });
  }

  // Keeps both means.
  static Condensed condense(const Summary& sample) {
    const double s = log_ratio_of_means(sample);
    const double high = 1 + sqrt(-expm1(-2 * s));
    return {sample.mean * exp(-2 * s) / high, sample.mean * high};
  }

  // Minka (2002), "Estimating a gamma distribution": a guess within 1.5% of the maximum, then
  // Newton's method in 1/shape on log(shape) - digamma(shape) = s.
  static std::array<double, 2> start(const Summary& sample) {
    const double s = log_ratio_of_means(sample);
    double shape = (3 - s + sqrt(square(s - 3) + 24 * s)) / (12 * s);
    for (int step = 0; step < 2; ++step) {
      const auto remainder = detail::StirlingRemainder::at(shape);
      const double excess = 0.5 / shape - remainder.slope - s;
      shape = 1 / (1 / shape - excess / (0.5 + square(shape) * remainder.curvature));
    }
    return {sample.mean / shape, shape};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gamma)
