// Azzalini (1985), "A class of distributions which includes the normal ones".
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <nestim/sdk/distribution.hpp>
#include <nestim/sdk/owen.hpp>

namespace nestim {
namespace {

struct SkewNormal {
  static constexpr auto name = "skew-normal";
  static constexpr auto summary = "skew-normal: density 2 phi(z) Phi(shape*z) / scale";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE), real("shape")};

  static auto log_pdf(auto x, auto location, auto scale, auto shape) {
    const auto z = (x - location) / scale;
    return log_ndtr(shape * z) - 0.5 * square(z) - (log(0.5 * scale) + log_sqrt_two_pi);
  }
  static auto log_cdf(auto x, auto location, auto scale, auto shape) {
    return log_skew_normal_cdf((x - location) / scale, shape);
  }
  static auto log_sf(auto x, auto location, auto scale, auto shape) {
    return log_skew_normal_cdf((location - x) / scale, -shape);
  }

  // By moments, but away from shape 0, which is a stationary point for every sample.
  static std::array<double, 3> start(const Summary& sample) {
    constexpr double half_pi = std::numbers::pi / 2;
    const double size = std::cbrt(abs(sample.skewness) / (2 - half_pi));
    const double lead = std::copysign(std::clamp(size, 0.3, 1.25), sample.skewness);
    return {sample.mean - lead * sample.sd, sample.sd * sqrt(1 + square(lead)),
            lead / sqrt((1 + square(lead)) / half_pi - square(lead))};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::SkewNormal)
