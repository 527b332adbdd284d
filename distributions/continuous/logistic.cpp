// Johnson, Kotz and Balakrishnan (1995), Continuous Univariate Distributions 2, chapter 23.
#include <array>
#include <numbers>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Logistic {
  static constexpr auto name = "logistic";
  static constexpr auto summary = "logistic: cdf 1/(1 + exp((location - x)/scale))";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE)};

  static auto log_pdf(auto x, auto location, auto scale) {
    const auto z = (x - location) / scale;
    return z - 2 * softplus(z) - log(scale);
  }
  static auto log_cdf(auto x, auto location, auto scale) {
    return -softplus((location - x) / scale);
  }
  static auto log_sf(auto x, auto location, auto scale) {
    return -softplus((x - location) / scale);
  }
  static auto quantile(auto p, auto location, auto scale) {
    return location + scale * log(p / (1 - p));
  }

  static std::array<double, 2> start(const Summary& sample) {
    return {sample.mean, sample.sd * std::numbers::sqrt3 / std::numbers::pi};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Logistic)
