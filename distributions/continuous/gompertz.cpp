// Gompertz (1825), "On the nature of the function expressive of the law of human mortality".
#include <array>

#include <nestim/sdk/box_cox.hpp>
#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

// With a negative shape, a share exp(rate/shape) never fails.
struct Gompertz {
  static constexpr auto name = "gompertz";
  static constexpr auto summary = "Gompertz: hazard rate*exp(shape*x)";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("rate", NESTIM_RATE), real("shape", NESTIM_RATE)};
  static constexpr auto limit = "gumbel-min";

  static Contact contact(Side /*side*/, double /*rate*/, double /*shape*/) {
    return Contact::finite;
  }

  static auto log_sf(auto x, auto rate, auto shape) { return -rate * expm1_over(x, shape); }
  static auto log_pdf(auto x, auto rate, auto shape) {
    return log(rate) + shape * x + log_sf(x, rate, shape);
  }
  static auto quantile(auto p, auto rate, auto shape) {
    const auto exposure = -log1p(-p) / rate;
    return select(shape * exposure > -1.0, log1p_over(exposure, shape), infinity);
  }

  static double conditional(For<0> /*rate*/, const Rows& exact, const Rows& censored,
                            double /*rate*/, double shape) {
    const auto exposure = [=](Pack x) { return expm1_over(x, shape); };
    return exact.units() / (exact.sum(exposure) + censored.sum(exposure));
  }

  // From the exponential, whose sd is its mean, to the Gumbel of scale 1/shape.
  static std::array<double, 2> start(const Summary& sample) {
    constexpr double least_share = 0.1;  // a start of 0 would not tell the shape's units
    constexpr double most_growth = 200;  // of the log-hazard, or the rate would underflow
    const double share = max(1 - sample.sd / sample.mean, least_share);
    const double shape = min(share / (gumbel_scale_per_sd * sample.sd), most_growth / sample.max);
    return {conditional(For<0>{}, sample.rows, Rows{}, 0, shape), shape};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gompertz)
