// Johnson, Kotz and Balakrishnan (1994), Continuous Univariate Distributions 1, chapter 19.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Exponential {
  static constexpr auto name = "exponential";
  static constexpr auto summary = "exponential: survival exp(-x/scale)";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE)};
  static constexpr bool falling = true;
  static constexpr bool condenses_shifted = true;

  static auto log_pdf(auto x, auto scale) { return -log(scale) - x / scale; }
  static auto log_cdf(auto x, auto scale) { return log_gumbel_cdf(log(x / scale)); }
  static auto log_sf(auto x, auto scale) { return -x / scale; }
  static auto quantile(auto p, auto scale) { return -scale * log1p(-p); }

  static double conditional(For<0> /*scale*/, const Rows& exact, const Rows& censored,
                            double /*scale*/) {
    return (exact.sum(itself) + censored.sum(itself)) / exact.units();
  }

  static Condensed condense(const Summary& sample) { return {sample.mean, sample.mean}; }

  static std::array<double, 1> start(const Summary& sample) { return {sample.mean}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Exponential)
