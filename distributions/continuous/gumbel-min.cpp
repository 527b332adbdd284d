#include "gumbel.hpp"

namespace nestim {
namespace {

struct GumbelMin : Gumbel<1> {
  static constexpr auto name = "gumbel-min";
  static constexpr auto summary = "Gumbel of minima: survival exp(-exp((x - location)/scale))";

  static auto log_cdf(auto x, auto location, auto scale) {
    return log_long_tail(x, location, scale);
  }
  static auto log_sf(auto x, auto location, auto scale) {
    return log_short_tail(x, location, scale);
  }
  static auto quantile(auto p, auto location, auto scale) {
    return location + scale * log(-log1p(-p));
  }

  static double conditional(For<0> /*location*/, const Rows& exact, const Rows& censored,
                            double /*location*/, double scale) {
    return best_location(exact, censored, scale);
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::GumbelMin)
