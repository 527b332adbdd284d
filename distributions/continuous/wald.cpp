// Chhikara and Folks (1989), The Inverse Gaussian Distribution.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Wald {
  static constexpr auto name = "wald";
  static constexpr auto summary = "Wald (inverse Gaussian): the time to diffuse to a boundary";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("mean", NESTIM_SCALE), positive("shape")};
  static constexpr auto limit = "normal";

  static auto log_pdf(auto x, auto mean, auto shape) {
    return (0.5 * log(shape) - log_sqrt_two_pi) - 1.5 * log(x) -
           square(x / mean - 1) * (0.5 * shape) / x;
  }

  // The cdf is Phi(z) + exp(2 shape/mean) Phi(-z - 2 root), whose second term overflows and
  // underflows at once. It equals Phi(-z) times a ratio of Mills' ratios.
  static auto log_cdf(auto x, auto mean, auto shape) {
    const auto root = sqrt(shape / x);
    return log_ndtr_plus_drop(root * (x / mean - 1), 2 * root);
  }
  static auto log_sf(auto x, auto mean, auto shape) {
    const auto root = sqrt(shape / x);
    return log_ndtr_less_drop(root * (x / mean - 1), 2 * root);
  }

  // Solves Phi(z) = p, with z moved by the second term's leading effect.
  static auto rough_quantile(auto p, auto mean, auto shape) {
    const auto cv = sqrt(mean / shape);
    const auto half = 0.5 * cv * (ndtri(p) - cv / (2 + 2 * cv));
    const auto factor = square(abs(half) + sqrt(1 + square(half)));
    return mean * select(half > 0, factor, 1 / factor);
  }

  static double conditional(For<0> /*mean*/, const Rows& exact, double /*mean*/, double /*shape*/) {
    return exact.mean(itself);
  }
  static double conditional(For<1> /*shape*/, const Rows& exact, double mean, double /*shape*/) {
    return 1 / exact.mean([unit = 1 / mean](Pack x) { return square(x * unit - 1) / x; });
  }

  // Keeps the arithmetic and the harmonic mean, whose ratio is 1 + excess.
  static Condensed condense(const Summary& sample) {
    const auto [spread, logs] = sample.rows.sums([unit = 1 / sample.mean](Pack x) {
      return std::array{square(x * unit - 1) / (x * unit), log(x * unit)};
    });
    const double excess = spread / sample.units;
    const double high = 1 + sqrt(excess / (1 + excess));
    return {sample.mean / (high * (1 + excess)), sample.mean * high,
            -1.5 * (logs / sample.units + 0.5 * log1p(excess))};
  }

  static std::array<double, 2> start(const Summary& sample) {
    return {sample.mean, conditional(For<1>{}, sample.rows, sample.mean, 0)};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Wald)
