// Coles (2001), An Introduction to Statistical Modeling of Extreme Values, chapter 4.
#include <array>

#include "extremes.hpp"

namespace nestim {
namespace {

struct Gpd {
  static constexpr auto name = "gpd";
  static constexpr auto summary = "generalized Pareto: survival (1 + shape*x/scale)^(-1/shape)";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), real("shape")};
  static constexpr std::array closed_ends{true, false};  // a value may equal the threshold

  static auto support_to(auto scale, auto shape) {
    return select(shape < 0.0, -scale / shape, infinity);
  }
  static Contact contact(Side side, double /*scale*/, double shape) {
    return side == Side::upper ? upper_contact(shape) : Contact::finite;
  }

  static auto log_sf(auto x, auto scale, auto shape) { return -log1p_over(x / scale, shape); }
  static auto log_pdf(auto x, auto scale, auto shape) {
    return (1 + shape) * log_sf(x, scale, shape) - log(scale);
  }
  static auto quantile(auto p, auto scale, auto shape) {
    return scale * expm1_over(-log1p(-p), shape);
  }

  // By moments, but well short of the poles, and with the end beyond the largest value.
  static std::array<double, 2> start(const Summary& sample) {
    const double shape = max(0.5 - 0.5 * square(sample.mean / sample.sd), -0.5);
    return {max(sample.mean * (1 - shape), -shape * (sample.max + sample.sd)), shape};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gpd)
