// The generalized extreme-value distribution: either end is a function of all three parameters.
#include <numbers>

#include "extremes.hpp"

namespace nestim {
namespace {

struct Gev {
  static constexpr auto name = "gev";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE), real("shape")};

  static auto support_from(auto location, auto scale, auto shape) {
    return select(shape > 0.0, location - scale / shape, -infinity);
  }
  static auto support_to(auto location, auto scale, auto shape) {
    return select(shape < 0.0, location - scale / shape, infinity);
  }
  static Contact contact(Side side, double /*location*/, double /*scale*/, double shape) {
    return side == Side::upper ? upper_contact(shape) : Contact::zero;
  }

  static auto log_pdf(auto x, auto location, auto scale, auto shape) {
    const auto y = reduced_variate((x - location) / scale, shape);
    return -log(scale) - (1 + shape) * y - exp(-y);
  }
  static auto log_cdf(auto x, auto location, auto scale, auto shape) {
    return -exp(-reduced_variate((x - location) / scale, shape));
  }

  // The Gumbel's, whose support holds any sample.
  static std::array<double, 3> start(const Summary& sample) {
    const double scale = gumbel_scale_per_sd * sample.sd;
    return {sample.mean - std::numbers::egamma * scale, scale, 0};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gev)
