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

  // Each argument needs its own `auto`. Call exp, log and the like without std::.
  static auto log_pdf(auto x, auto scale, auto shape) {
    const auto z = shape * (log(x) - log(scale));
    return log(shape) - log(x) + z - exp(z);
  }

  // Optional. Censoring, truncation, quantiles and simulation need it, or log_cdf.
  static auto log_sf(auto x, auto scale, auto shape) { return -exp(shape * (log(x) - log(scale))); }
};

NESTIM_DISTRIBUTION(MyFamily)
