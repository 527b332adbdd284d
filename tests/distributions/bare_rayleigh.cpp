// A family as a newcomer would write it: outside the namespace, with a density and one tail.
#include <array>

#include <nestim/sdk/distribution.hpp>

struct BareRayleigh {
  static constexpr auto name = "bare-rayleigh";
  static constexpr auto support = nestim::Support::positive;
  static constexpr std::array parameters{nestim::positive("scale", NESTIM_SCALE)};

  static auto log_pdf(auto x, auto scale) { return log(x / (scale * scale)) + log_sf(x, scale); }
  static auto log_sf(auto x, auto scale) { return -pow(x / scale, 2) / 2; }
};

NESTIM_DISTRIBUTION(BareRayleigh)
