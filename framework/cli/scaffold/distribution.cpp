// The Weibull distribution, to be replaced by yours. Derivatives, vector code, the quantile and
// the shifted form come from these lines. <nestim/sdk/distribution.hpp> lists optional members.
#include <array>

#include <nestim/sdk/distribution.hpp>

struct MyFamily {
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "survival exp(-(x/scale)^shape)";
  static constexpr auto support = nestim::Support::positive;
  static constexpr std::array parameters{nestim::positive("scale", NESTIM_SCALE),
                                         nestim::positive("shape")};
  // Optional: the density is infinite at 0 if the shape is below 1.
  static constexpr std::array pole_below{-nestim::infinity, 1.0};

  // Each argument needs its own `auto`. Call exp, log and the like without std::, and write
  // select(a < b, c, d) in place of `if`.
  static auto log_pdf(auto x, auto scale, auto shape) {
    const auto z = shape * (log(x) - log(scale));
    return log(shape) - log(x) + z - exp(z);
  }

  // Optional, as is log_cdf. Without either, censoring and quantiles must integrate the density.
  static auto log_sf(auto x, auto scale, auto shape) { return -exp(shape * (log(x) - log(scale))); }
};

NESTIM_DISTRIBUTION(MyFamily)
