// The generalized Pareto distribution: positive, and so shifted too, with an upper end that moves.
#include "extremes.hpp"

namespace nestim {
namespace {

struct Gpd {
  static constexpr auto name = "gpd";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), real("shape")};

  static auto support_to(auto scale, auto shape) {
    return select(shape < 0.0, -scale / shape, infinity);
  }
  static Contact contact(Side side, double /*scale*/, double shape) {
    return side == Side::upper ? upper_contact(shape) : Contact::finite;
  }

  static auto log_sf(auto x, auto scale, auto shape) { return -reduced_variate(x / scale, shape); }
  static auto log_pdf(auto x, auto scale, auto shape) {
    return (1 + shape) * log_sf(x, scale, shape) - log(scale);
  }

  // The exponential's, whose support holds any sample.
  static std::array<double, 2> start(const Summary& sample) { return {sample.mean, 0}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gpd)
