// Azzalini (1985), "A class of distributions which includes the normal ones".
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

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
  static constexpr double half_pi = std::numbers::pi / 2;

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

  // With the sample's mean and sd, and a mean that is `lead` sd beyond the location.
  static std::array<double, 3> with_lead(const Summary& sample, double lead) {
    const double variance = 1 + square(lead);
    return {sample.mean - lead * sample.sd, sample.sd * sqrt(variance),
            lead / sqrt(variance / half_pi - square(lead))};
  }

  // By the skewness, but away from shape 0, which is a stationary point for every sample.
  static std::array<double, 3> start(const Summary& sample) {
    const double lead = std::cbrt(abs(sample.skewness) / (2 - half_pi));
    const double held = std::clamp(lead, 0.3, 1.25);  // the shape is then from 0.4 to 5
    return with_lead(sample, std::copysign(held, sample.skewness));
  }

  // One across shape 0, since censoring can reverse the skewness. And as the shape runs off, the
  // limit is a half-normal from the least or the largest value, which may fit best.
  static std::vector<std::array<double, 3>> further_starts(const Summary& sample) {
    constexpr double farthest = 2.5;  // in sd from the mean; a half-normal's edge is at 1.3
    const double size = 2 * sample.rows.units();  // an edge as sharp as the gaps beside it
    std::vector starts{with_lead(sample, sample.skewness < 0 ? 1 : -1)};
    for (const double edge : {sample.min, sample.max}) {
      const double lead = sample.mean - edge;
      const double scale = std::hypot(lead, sample.sd);
      const double shape = std::copysign(size, lead);
      if (abs(lead) < farthest * sample.sd) starts.push_back({edge - scale / shape, scale, shape});
    }
    return starts;
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::SkewNormal)
