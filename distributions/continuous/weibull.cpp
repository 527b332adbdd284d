// Weibull (1951), "A statistical distribution function of wide applicability".
#include <array>
#include <numbers>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Weibull {
  static constexpr auto name = "weibull";
  static constexpr auto summary = "Weibull: survival exp(-(x/scale)^shape)";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), positive("shape")};
  static constexpr std::array pole_below{-infinity, 1.0};
  static constexpr auto limit = "gumbel-min";

  static auto log_cumulative_hazard(auto x, auto scale, auto shape) {
    return shape * (log(x) - log(scale));
  }

  static auto log_pdf(auto x, auto scale, auto shape) {
    const auto z = log_cumulative_hazard(x, scale, shape);
    return log(shape) - log(x) + z - exp(z);
  }
  static auto log_cdf(auto x, auto scale, auto shape) {
    return log_gumbel_cdf(log_cumulative_hazard(x, scale, shape));
  }
  static auto log_sf(auto x, auto scale, auto shape) {
    return -exp(log_cumulative_hazard(x, scale, shape));
  }
  static auto quantile(auto p, auto scale, auto shape) {
    return scale * pow(-log1p(-p), 1 / shape);
  }
  static auto penalty(auto /*scale*/, auto shape) { return -2 * log(shape); }

  static double conditional(For<0> /*scale*/, const Rows& exact, const Rows& censored,
                            double /*scale*/, double shape) {
    const double top = max(exact.largest(itself), censored.largest(itself));
    const auto power = [shape, unit = 1 / top](Pack x) { return exp(shape * log(x * unit)); };
    return top * pow((exact.sum(power) + censored.sum(power)) / exact.units(), 1 / shape);
  }

  static std::array<double, 2> start(const Summary& sample) {
    constexpr double most_variation = 1.2;  // beyond it the tail is too heavy for moments
    const auto [scale, shape] =
        sample.sd < most_variation * sample.mean ? by_moments(sample) : by_logs(sample);
    const double reach = log(max(sample.max / scale, 1.0));
    return {scale, min(shape, largest_log_hazard(sample) / reach)};
  }

  // Quadratics, good to 1%, stand for 1/shape and 1/gamma(1 + 1/shape).
  static std::array<double, 2> by_moments(const Summary& sample) {
    const double cv = sample.sd / sample.mean;
    const double t = cv * (0.7797 + cv * (0.4675 - 0.2472 * cv));
    return {sample.mean * (1 + t * (1 - t) * (0.5772 - t * (0.1004 + 0.054 * t))), 1 / t};
  }

  // With a long tail the moments of log x, which is Gumbel, are the steadier.
  static std::array<double, 2> by_logs(const Summary& sample) {
    const auto [mean, sd] = sample.rows.mean_and_sd(logarithm);
    const double t = gumbel_scale_per_sd * sd;
    return {exp(mean + std::numbers::egamma * t), 1 / t};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Weibull)
