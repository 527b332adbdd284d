// Fisk (1961), "The graduation of income distributions".
#include <array>
#include <numbers>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Loglogistic {
  static constexpr auto name = "loglogistic";
  static constexpr auto summary = "log-logistic: survival 1/(1 + (x/scale)^shape)";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), positive("shape")};
  static constexpr std::array pole_below{-infinity, 1.0};

  static auto log_odds(auto x, auto scale, auto shape) { return shape * (log(x) - log(scale)); }

  static auto log_pdf(auto x, auto scale, auto shape) {
    const auto z = log_odds(x, scale, shape);
    return log(shape) - log(x) + z - 2 * softplus(z);
  }
  static auto log_cdf(auto x, auto scale, auto shape) {
    return -softplus(-log_odds(x, scale, shape));
  }
  static auto log_sf(auto x, auto scale, auto shape) {
    return -softplus(log_odds(x, scale, shape));
  }
  static auto quantile(auto p, auto scale, auto shape) {
    return scale * pow(p / (1 - p), 1 / shape);
  }

  static std::array<double, 2> start(const Summary& sample) {
    const auto [mean, sd] = sample.rows.mean_and_sd(logarithm);
    return {exp(mean), std::numbers::pi / (std::numbers::sqrt3 * sd)};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Loglogistic)
